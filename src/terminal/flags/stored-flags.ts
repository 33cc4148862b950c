import { readFolder } from '../../store/folder.js';
import { noteOf } from '../../store/notes.js';
import { withoutCredentials } from '../../web/url/url.js';
import { quoted } from '../summary/advice.js';
import { WORKER_FLAGS } from './cluster-flags.js';
import { ASSET_FLAGS, CRAWL_FLAGS, FETCH_FLAGS, FORGETS, RESUME_FLAGS } from './crawl-flags.js';
import { valuesOf, type Texts, type Values } from './flags.js';
import { flagsOfManners } from './option-flags.js';

/**
 * The first four hold secrets, and the two limits are for one run. `--chromium` names a program, which
 * a folder that came from someone else must not be able to start, least of all without a sandbox.
 */
const NEVER_STORED = new Set([
  'header',
  'cookies',
  'login',
  'field',
  'max-pages',
  'max-time',
  'chromium',
  'no-sandbox',
]);

const OF_PIPELINE = ['no-save', 'select', 'each', 'key', 'keep', 'ignore-text'] as const;
export type StoredValues = Pick<Values<typeof CRAWL_FLAGS>, (typeof OF_PIPELINE)[number]>;

const isStored = (name: string): boolean =>
  OF_PIPELINE.some((each) => each === name) ||
  name in ASSET_FLAGS ||
  (name in FETCH_FLAGS && !NEVER_STORED.has(name));

/** Each worker has its own concurrency and proxy, while the page limit counts for the whole crawl. */
const isShared = (name: string): boolean =>
  ['max-pages', 'bodies', 'min-interval', 'max-interval'].includes(name) ||
  (isStored(name) && !['concurrency', 'proxy'].includes(name));

const only = (isKept: (name: string) => boolean, texts: Texts): Texts =>
  Object.fromEntries(Object.entries(texts).filter(([name]) => isKept(name)));

/** The flags that hold for all the workers of a cluster. */
export const sharedFlags = (texts: Texts): Texts => only(isShared, texts);

/** The notes in which a crawl folder keeps the crawl's scope, politeness and selected fields. */
export function flagNotes(texts: Texts): Record<string, string> {
  const stored = only(isStored, texts);
  const proxy = texts.proxy?.map((url) =>
    withoutCredentials(url.includes('//') ? url : `http://${url}`),
  );
  return { flags: JSON.stringify({ ...stored, proxy }) };
}

/** Reads the note that `flagNotes` wrote, and any options that a program has run with since. The flags are filtered again, since the folder may come from someone else. */
export const parseStoredFlags = (note: string | undefined, options?: string): Texts =>
  only(isStored, { ...(JSON.parse(note || '{}') as Texts), ...flagsOfManners(options) });

/** The flags of a folder's last crawl. */
export const storedFlags = (dir: string): Texts =>
  readFolder(dir, (db) => parseStoredFlags(noteOf(db, 'flags'), noteOf(db, 'options')));

/** A crawl's values, with those that can be stored read anew from `texts`. The others may name a pipe, which can be read only once. */
export function withStored<V>(values: V, texts: Texts): V & StoredValues {
  const flags = Object.entries({ ...CRAWL_FLAGS, ...WORKER_FLAGS }).filter(
    ([name]) =>
      isStored(name) ||
      isShared(name) ||
      (name in texts && ['max-time', 'retry-failed', 'force'].includes(name)),
  );
  return { ...values, ...(valuesOf(Object.fromEntries(flags), texts) as StoredValues) };
}

/** Each flag's value in a form that can be compared, in which `1s` equals `1000ms`, and the order of patterns does not count. */
export function meanings(texts: Texts): Map<string, string> {
  const values = Object.entries(valuesOf({ ...CRAWL_FLAGS, bodies: WORKER_FLAGS.bodies }, texts));
  return new Map(
    values.map(([name, value]) => [name, JSON.stringify([value].flat().map(String).toSorted())]),
  );
}

/**
 * The stored flags that hold even when the seeds are typed again: the crawl's manners, and what says how
 * its pages are read. Limits, and flags that lift a guard, must be typed each time.
 */
const HELD = [
  'delay',
  'concurrency',
  'host-concurrency',
  'retries',
  'user-agent',
  'default-encoding',
  'no-render',
  ...Object.values(FORGETS).flat(),
];

const SELECTION: readonly string[] = FORGETS['no-select'];

/** The typed flags, in which `--no-exclude` and the like are empty lists that take the stored ones' place. */
export function withForgotten(typed: Texts): Texts {
  const forgotten = Object.entries(valuesOf(RESUME_FLAGS, typed)).flatMap(([name, isSet]) =>
    isSet ? FORGETS[name as keyof typeof FORGETS] : [],
  );
  return { ...Object.fromEntries(forgotten.map((name) => [name, []])), ...typed };
}

/**
 * The stored flags that hold for a run whose seeds are typed. Its selectors hold only all together, and
 * only for the sake of records that they have made.
 */
export function heldFlags(stored: Texts, typed: Texts, hasRecords: boolean): Texts {
  const holdsSelection = hasRecords && !SELECTION.some((name) => name in typed && name !== 'key');
  return Object.fromEntries(
    Object.entries(stored).filter(
      ([name]) => HELD.includes(name) && (holdsSelection || !SELECTION.includes(name)),
    ),
  );
}

/** The line that tells which flags hold without being typed, if any do. */
export function heldLine(held: Texts, typed: Texts): string | undefined {
  const names = HELD.filter((name) => held[name]?.length && !(name in typed));
  if (names.length === 0) return undefined;
  const flags = names.flatMap((name) =>
    (held[name] ?? []).map((text) => (text === 'true' ? `--${name}` : `--${name} ${quoted(text)}`)),
  );
  const undoing = Object.entries(FORGETS)
    .filter(([, forgotten]) => forgotten.some((name) => names.includes(name)))
    .map(([name]) => `--${name}`);
  const forget = undoing.length > 0 ? `, or ${undoing.join(' ')} to forget them` : '';
  return `Keeping the stored ${flags.join(' ')}. Type others to replace them${forget}`;
}
