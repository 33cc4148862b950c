import { openForReading } from '../store/folder.js';
import { withoutCredentials } from '../web/url.js';
import { FETCH_FLAGS } from './crawl-flags.js';
import type { Texts } from './flags.js';

/** Secrets are never stored, and a budget is for one run. */
const NEVER_STORED = new Set(['header', 'cookies', 'max-pages', 'max-time']);

const isStored = (name: string): boolean =>
  name === 'no-save' || (name in FETCH_FLAGS && !NEVER_STORED.has(name));

/** The notes in which a crawl folder keeps the crawl's scope and manners. */
export function flagNotes(texts: Texts): Record<string, string> {
  const stored = Object.fromEntries(Object.entries(texts).filter(([name]) => isStored(name)));
  const proxy = texts.proxy?.map((url) =>
    withoutCredentials(url.includes('//') ? url : `http://${url}`),
  );
  return { flags: JSON.stringify({ ...stored, proxy }) };
}

export function storedFlags(dir: string): Texts {
  const db = openForReading(dir);
  try {
    return JSON.parse(
      db.value<string>(`SELECT value FROM notes WHERE name = 'flags'`) ?? '{}',
    ) as Texts;
  } finally {
    db.close();
  }
}
