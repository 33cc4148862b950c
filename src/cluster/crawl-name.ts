import { UsageError } from '../errors.js';

const MAX_LENGTH = 200;

/** A name may hold any printable text, as it goes into no SQL, queue name or path. */
export function crawlName(text: string): string {
  if (text !== '' && text.length <= MAX_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  throw new UsageError(`a crawl's name must be 1 to ${MAX_LENGTH} printable characters`);
}
