import { codeOf, messageOf } from '../errors.js';
import { warn } from '../terminal/output/messages.js';

/** One saved file that cannot be read is no reason to give up the others. */
export function warnOfLoss(url: string, file: string, error: unknown): void {
  const cause = codeOf(error) === 'ENOENT' ? `${file} is missing` : messageOf(error);
  warn(`left out ${url}: ${cause}`);
}
