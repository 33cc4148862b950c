import { createHash } from 'node:crypto';
import type { Version } from '../frontier/calendar/calendar.js';
import type { Fetch } from '../web/fetch.js';
import { hasText, pageText } from '../web/html/page-text.js';
import { chunksOf } from '../web/http/body.js';
import { contentTypeOf } from '../web/http/content-type.js';
import { decodeText } from '../web/http/decode.js';
import type { PreviousCopy } from './previous-copy.js';

export interface Comparison {
  readonly isSame: boolean;
  /** What the page says now, unless that is on record already. */
  readonly version?: Version;
}

/** Whether a 2xx page says what the one that we have did. It runs before that one is replaced. */
export function compare(
  page: Source,
  previous: PreviousCopy | undefined,
  defaultEncoding: string,
): Comparison {
  const current = (): Version => versionOf(page, defaultEncoding);
  if (!previous) return { isSame: false, version: current() };
  if (previous.digest !== undefined) {
    const version = current();
    return version.digest === previous.digest ? { isSame: true } : { isSame: false, version };
  }
  const { body } = previous;
  if (!body) return { isSame: looksAlike(page, previous), version: current() };
  if (body.size === page.body.size && digestOf(chunksOf(body)) === digestOf(chunksOf(page.body)))
    return { isSame: true };

  const [old, version] = [versionOf({ ...previous, body }, defaultEncoding), current()];
  if (old.digest === version.digest) return { isSame: true, version };
  // Committed now: after a crash between the new file and its outcome, the change would be lost.
  previous.keep(old);
  return { isSame: false, version };
}

type Source = Pick<Fetch, 'headers' | 'contentType' | 'body'>;

function versionOf(source: Source, defaultEncoding: string): Version {
  const text = textOf(source, defaultEncoding);
  const content = text === undefined ? chunksOf(source.body) : [text.replace(/\s+/g, ' ')];
  return { text, digest: digestOf(content) };
}

function digestOf(chunks: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('base64url').slice(0, 22);
}

function textOf(source: Source, defaultEncoding: string): string | undefined {
  const { contentType, body } = source;
  const hints = { contentType: contentTypeOf(source), defaultEncoding };
  try {
    if (hasText(contentType))
      return pageText(contentType, body.size, () => decodeText(body.bytes(), hints)).text;
  } catch {
    // Past a limit on text, so its bytes stand for it.
  }
  return undefined;
}

/** All there is to go by at the first revisit of a page that was not saved. */
const looksAlike = ({ headers, body }: Source, previous: PreviousCopy): boolean =>
  body.size === previous.bytes &&
  ['etag', 'last-modified'].every((name) => headers[name] === previous.headers[name]);
