import { resolve } from 'node:path';
import type { SkipReason } from '../../frontier/events.js';
import type { ParkedShape } from '../../store/parked.js';
import { count, plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isErrorStatus } from '../../web/http/http.js';

const ADVICE: Record<SkipReason, string> = {
  scope:
    "outside the scope; if on the seeds' own domain, --scope host or domain would take them in",
  depth: 'too deep; a higher --depth would take them in',
  excluded: 'matched by --exclude',
  'not-included': 'not matched by --include',
  robots: 'forbidden by robots.txt; on a site of your own, --no-robots would take them in',
  nofollow:
    'linked only from nofollow pages; on a site of your own, --no-robots-meta would take them in',
  trap: 'too long or too repetitive, as in an endless series; --always RE would take them in',
  barren: 'of a kind that has brought nothing new; --always RE would take them in',
  action:
    'would change something on the site; if you are sure that some only read, --always RE names those',
  logout: 'would end the session',
  stripped: 'queued with a parameter that --strip-param drops, and taken without it',
  'invalid-url': 'not a valid http or https URL',
  'private-address':
    'on a private address; on a network of your own, --allow-private would take them in',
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

export const total = (counts: Counts): number =>
  Object.values(counts).reduce((sum, value) => sum + value, 0);

export const errorsAmong = (statuses: Counts): Counts =>
  Object.fromEntries(Object.entries(statuses).filter(([code]) => isErrorStatus(Number(code))));

/**
 * The lines on errors by status, on failures by kind and on skips by reason, each with the flag that would help.
 *
 * @param retry The flag or the command that tries failures again.
 */
export function shortfall(
  {
    statuses,
    failures,
    skips,
    parked = [],
  }: Readonly<Record<'statuses' | 'failures' | 'skips', Counts>> & {
    readonly parked?: readonly ParkedShape[];
  },
  retry: string,
): string[] {
  const retried = (start: string, counts: Counts): string[] =>
    total(counts) > 0
      ? [`${start} ${count(total(counts))} (${breakdown(counts)}); ${retry} tries them again`]
      : [];
  return [
    ...retried('Got an error for', errorsAmong(statuses)),
    ...retried('Failed', failures),
    ...largestFirst(skips).flatMap(([reason, value]) => [
      `Skipped ${count(value)} (${reason}): ${adviceFor(reason)}`,
      ...(reason === 'barren' ? parkedLines(parked) : []),
    ]),
  ];
}

const SHAPES_TO_NAME = 30;

function parkedLines(parked: readonly ParkedShape[]): string[] {
  const width = count(parked[0]?.urls ?? 0).length;
  const lines = parked
    .slice(0, SHAPES_TO_NAME)
    .map(
      ({ shape, urls, example }) =>
        `  ${count(urls).padStart(width)}  ${oneLine(`${shape}, such as ${example}`)}`,
    );
  const more = parked.length - lines.length;
  return more > 0
    ? [...lines, `  and ${plural(more, 'more shape')}, which "status --format json" lists`]
    : lines;
}

/** A word as a shell must be given it. */
export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A command on a crawl folder, in quotes, that works as it is typed. */
export function commandOn(dir: string, command: string): string {
  const isDefault = resolve(dir) === resolve('crawl');
  return `"rxcrawl ${command}${isDefault ? '' : ` --dir ${oneLine(quoted(dir.replace(/^-/, './-')))}`}"`;
}
