import { readFolder } from '../store/folder.js';
import { noteOf } from '../store/notes.js';
import { withoutCredentials } from '../web/url.js';
import { FETCH_FLAGS } from './crawl-flags.js';
import type { Texts } from './flags.js';

/** Secrets are never stored, and a budget is for one run. */
const NEVER_STORED = new Set(['header', 'cookies', 'max-pages', 'max-time']);

const isStored = (name: string): boolean =>
  ['no-save', 'select'].includes(name) || (name in FETCH_FLAGS && !NEVER_STORED.has(name));

/** The notes in which a crawl folder keeps the crawl's scope, manners and fields. */
export function flagNotes(texts: Texts): Record<string, string> {
  const stored = Object.fromEntries(Object.entries(texts).filter(([name]) => isStored(name)));
  const proxy = texts.proxy?.map((url) =>
    withoutCredentials(url.includes('//') ? url : `http://${url}`),
  );
  return { flags: JSON.stringify({ ...stored, proxy }) };
}

export function storedFlags(dir: string): Texts {
  return JSON.parse(readFolder(dir, (db) => noteOf(db, 'flags')) ?? '{}') as Texts;
}
