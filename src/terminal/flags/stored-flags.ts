import { readFolder } from '../../store/folder.js';
import { noteOf } from '../../store/notes.js';
import { withoutCredentials } from '../../web/url/url.js';
import { FETCH_FLAGS } from './crawl-flags.js';
import type { Texts } from './flags.js';

/** Secrets are never stored, a budget is for one run, and a crawl may name no program to run. */
const NEVER_STORED = new Set(['header', 'cookies', 'max-pages', 'max-time', 'chromium']);

const isStored = (name: string): boolean =>
  ['no-save', 'select'].includes(name) || (name in FETCH_FLAGS && !NEVER_STORED.has(name));

/** A machine has its own strength and its own way to the web, and the page limit is the crawl's. */
const isShared = (name: string): boolean =>
  name === 'max-pages' || (isStored(name) && !['concurrency', 'proxy'].includes(name));

const only = (isKept: (name: string) => boolean, texts: Texts): Texts =>
  Object.fromEntries(Object.entries(texts).filter(([name]) => isKept(name)));

/** The flags that hold for all the workers of a cluster. */
export const sharedFlags = (texts: Texts): Texts => only(isShared, texts);

/** The notes in which a crawl folder keeps the crawl's scope, manners and fields. */
export function flagNotes(texts: Texts): Record<string, string> {
  const stored = only(isStored, texts);
  const proxy = texts.proxy?.map((url) =>
    withoutCredentials(url.includes('//') ? url : `http://${url}`),
  );
  return { flags: JSON.stringify({ ...stored, proxy }) };
}

/** Filtered again, since the folder may come from someone else. */
export function storedFlags(dir: string): Texts {
  return only(isStored, JSON.parse(readFolder(dir, (db) => noteOf(db, 'flags')) ?? '{}') as Texts);
}
