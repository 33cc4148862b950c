import type { SkipReason } from '../../frontier/events.js';
import { count } from '../../text/format/figures.js';

const ADVICE: Record<SkipReason, string> = {
  scope: 'outside the scope; --scope host, domain or all would take them in',
  depth: 'too deep; a higher --depth would take them in',
  excluded: 'matched by --exclude',
  'not-included': 'not matched by --include',
  robots: 'forbidden by robots.txt; --no-robots would take them in',
  nofollow: 'linked only from nofollow pages; --no-robots would take them in',
  trap: 'too long or too repetitive, as in an endless series; a seed is always taken',
  logout: 'would end the session; --follow-logout would take them in',
  stripped: 'queued with a parameter that --strip-param drops, and taken without it',
  'invalid-url': 'not a valid http or https URL',
  'private-address': 'on a private address; --allow-private would take them in',
  external: 'on another host, which --no-external leaves alone',
  filtered: 'dropped by the pipeline',
};

export const adviceFor = (reason: string, pronoun: 'it' | 'them' = 'them'): string =>
  (ADVICE[reason as SkipReason] ?? '').replace('them', pronoun);

type Counts = Readonly<Record<string, number>>;

const largestFirst = (counts: Counts): [string, number][] =>
  Object.entries(counts).sort(([, a], [, b]) => b - a);

/** Such as `200: 1,024, 404: 3`. */
export const breakdown = (counts: Counts): string =>
  largestFirst(counts)
    .map(([name, value]) => `${name}: ${count(value)}`)
    .join(', ');

/**
 * The lines on failures by kind and on skips by reason, each with the flag that would help.
 *
 * @param retry The flag or the command that tries failures again.
 */
export function shortfall(failures: Counts, skips: Counts, retry: string): string[] {
  const lines = largestFirst(skips).map(
    ([reason, value]) => `Skipped ${count(value)} (${reason}): ${adviceFor(reason)}`,
  );
  const failed = Object.values(failures).reduce((sum, value) => sum + value, 0);
  if (failed === 0) return lines;
  return [`Failed ${count(failed)} (${breakdown(failures)}); ${retry} tries them again`, ...lines];
}
