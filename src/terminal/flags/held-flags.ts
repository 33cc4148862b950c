import { quoted } from '../summary/advice.js';
import { FORGETS, RESUME_FLAGS } from './crawl-flags.js';
import { valuesOf, type Texts } from './flags.js';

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
  const holdsSelection = hasRecords && !SELECTION.some((name) => name in typed);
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
