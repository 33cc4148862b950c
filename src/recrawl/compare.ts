import { createHash } from 'node:crypto';
import type { Comparison } from '../frontier/frontier.js';
import type { Version } from '../frontier/calendar/calendar.js';
import type { Fetch } from '../operators/task.js';
import { decodeText } from '../web/http/decode.js';
import { hasText, pageText } from '../web/html/page-text.js';
import type { Held } from './previous-copy.js';

/** Whether a 2xx page says what the one that we have did. It runs before that one is replaced. */
export function compare(page: Fetch, held: Held | undefined, defaultEncoding: string): Comparison {
  const current = (): Version => versionOf(page, defaultEncoding);
  if (!held) return { isSame: false, version: current() };
  if (held.digest !== undefined) {
    const version = current();
    return version.digest === held.digest ? { isSame: true } : { isSame: false, version };
  }
  const { body } = held;
  if (!body) return { isSame: looksAlike(page, held), version: current() };
  if (body.size === page.body.size && body.bytes().equals(page.body.bytes()))
    return { isSame: true };

  const [old, version] = [versionOf({ ...held, body }, defaultEncoding), current()];
  if (old.digest === version.digest) return { isSame: true, version };
  // Committed now: after a crash between the new file and its outcome, the change would be lost.
  held.keep(old);
  return { isSame: false, version };
}

type Source = Pick<Fetch, 'headers' | 'contentType' | 'body'>;

function versionOf(source: Source, defaultEncoding: string): Version {
  const text = textOf(source, defaultEncoding);
  const content = text?.replace(/\s+/g, ' ') ?? source.body.bytes();
  return { text, digest: createHash('sha256').update(content).digest('base64url').slice(0, 22) };
}

function textOf(
  { headers, contentType, body }: Source,
  defaultEncoding: string,
): string | undefined {
  const hints = { contentType: headers['content-type'] || contentType, defaultEncoding };
  try {
    if (hasText(contentType))
      return pageText(contentType, body.size, () => decodeText(body.bytes(), hints)).text;
  } catch {
    // Past a limit on text, so its bytes stand for it.
  }
  return undefined;
}

/** All there is to go by at the first revisit of a page that was not saved. */
const looksAlike = ({ headers, body }: Fetch, held: Held): boolean =>
  body.size === held.bytes &&
  ['etag', 'last-modified'].every((name) => headers[name] === held.headers[name]);
