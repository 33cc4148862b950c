import { hash } from 'node:crypto';
import type { Database } from '../store/database.js';
import { escapeMarkup } from '../text/format/markup.js';
import { cutEnd, printable } from '../text/format/printable.js';
import { noticesOf, type Subject } from './notices.js';
import type { Selection } from './page-changes.js';

/** A feed that names no time to start from has only the latest changes. */
const MAX_ENTRIES = 200;
const MAX_TITLE = 200;
const MAX_CONTENT = 10_000;

/** XML has no way to write some characters, not even escaped. */
const xml = (text: string): string =>
  escapeMarkup(printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, ''));

/** The changes as an Atom feed, newest first. */
export function* atomFeed(db: Database, subject: Subject, selection: Selection): Iterable<string> {
  const notices = (): ReturnType<typeof noticesOf> =>
    noticesOf(db, subject, { ...selection, isNewestFirst: true });
  const site = db.value<string>('SELECT url FROM roots') ?? '';
  const [latest] = notices();
  yield `<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:rxcrawl:${subject}:${hash('md5', site)}</id>
<title>${xml(`Changes of ${subject} at ${site}`)}</title>
<link href="${xml(site)}"/>
<author><name>rxcrawl</name></author>
<updated>${new Date(latest?.at ?? 0).toISOString()}</updated>\n`;
  let room = selection.since === undefined ? MAX_ENTRIES : Infinity;
  for (const { id, url, at, name, gist, diff = gist } of notices()) {
    if (room-- === 0) break;
    yield `<entry>
<id>urn:uuid:${id}</id>
<title>${xml(cutEnd(`${name}: ${gist}`, MAX_TITLE))}</title>
<link href="${xml(url)}"/>
<updated>${new Date(at).toISOString()}</updated>
<content type="text">${xml(cutEnd(diff, MAX_CONTENT))}</content>
</entry>\n`;
  }
  yield '</feed>\n';
}
