import type { Remedies } from '../../errors.js';
import { groupBy } from '../../group-by.js';
import { count, plural, timeSpan } from '../../text/format/figures.js';
import { byText, FIRST_FEW } from '../../text/format/printable.js';
import { isProblem, type CheckedLink, type Referrer, type Verdict } from '../result.js';

export interface CheckReport {
  readonly targets: readonly string[];
  readonly links: readonly CheckedLink[];
  /** Broken URLs that the baseline already had. */
  readonly known: ReadonlySet<string>;
  /** In milliseconds. */
  readonly elapsed: number;
  readonly isInterrupted?: boolean;
  readonly allReferrers?: boolean;
  readonly remedies: Remedies;
}

/** The verdicts, with known breakage and warnings set apart, from the worst to the best. */
export const SEVERITIES = ['broken', 'known', 'blocked', 'warning', 'skipped', 'ok'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const isKnown = (link: CheckedLink, report: CheckReport): boolean =>
  link.verdict === 'broken' && report.known.has(link.url);

export function severityOf(link: CheckedLink, report: CheckReport): Severity {
  if (isKnown(link, report)) return 'known';
  return (link.verdict === 'ok' || link.verdict === 'skipped') && link.warnings.length > 0
    ? 'warning'
    : link.verdict;
}

/** What is wrong with a link, and its warnings, in words. Empty if there is nothing to say. */
export const findingOf = (link: CheckedLink): string =>
  [
    link.message ?? (link.warnings.length > 0 ? null : link.reason),
    ...link.warnings.map((warning) => warning.message),
    link.suggestion && `did you mean ${link.suggestion}?`,
  ]
    .filter(Boolean)
    .join('; ');

const byPlace = (a: Referrer, b: Referrer): number => byText(a.url, b.url) || a.line - b.line;

export function verdictCounts(links: readonly CheckedLink[]): Record<Verdict, number> {
  const counts = { ok: 0, broken: 0, blocked: 0, skipped: 0 };
  for (const link of links) counts[link.verdict]++;
  return counts;
}

/** Such as `120 links in 1.2 s: 110 ok, 4 broken (1 new, 3 known), 6 skipped; 2 warnings`. */
export function checkSummary(report: CheckReport): string {
  const { links } = report;
  const { ok, broken, blocked, skipped } = verdictCounts(links);
  const known = links.filter((link) => isKnown(link, report)).length;
  const warnings = links.reduce((sum, link) => sum + link.warnings.length, 0);

  const split = known > 0 ? ` (${count(broken - known)} new, ${count(known)} known)` : '';
  const cached = links.filter((link) => link.cached).length;
  const parts = [
    `${count(ok)} ok${cached > 0 ? ` (${count(cached)} cached)` : ''}`,
    `${count(broken)} broken${split}`,
  ];
  if (blocked > 0) parts.push(`${count(blocked)} blocked`);
  if (skipped > 0) parts.push(`${count(skipped)} skipped`);
  const tail = warnings > 0 ? `; ${plural(warnings, 'warning')}` : '';
  return `${plural(links.length, 'link')} in ${timeSpan(report.elapsed)}: ${parts.join(', ')}${tail}`;
}

/** The note that heads the report of a check that did not reach every link. */
export function incompleteNote({ links, isInterrupted }: CheckReport): string | undefined {
  const left = links.filter(({ reason }) => reason === 'limit' || reason === 'outage').length;
  if (left === 0 && !isInterrupted) return undefined;
  return `Incomplete: the check ${isInterrupted ? 'was interrupted' : 'stopped'} with ${plural(left, 'link')} not checked`;
}

/** Past this many pages, or links with one cause, a report gives a count and the first few. */
const MANY = 10;

/** What links with one cause share: a kind of warning, a host that fails, or a template that wrote them. */
function causeOf(link: CheckedLink, report: CheckReport): string | CheckedLink {
  const { url, reason, status, warnings, referrers } = link;
  const severity = severityOf(link, report);
  if (severity === 'warning') return warnings.map(({ kind }) => kind).join();
  const origin = /^https?:\/\/[^/]*/.exec(url)?.[0];
  const isOfHost = origin && (status === null || severity === 'blocked');
  const template = referrers[0]?.text || url.match(/[?&][^=&]*=/g)?.join('');
  if (!isOfHost && !template) return link;
  return [severity, reason, status, origin, isOfHost || template].join('\n');
}

/** The links that have something to be said of them, by URL. Many with one cause are one finding. */
export function problemsOf(report: CheckReport): { alike: CheckedLink[][]; single: CheckedLink[] } {
  const problems = report.links.filter(isProblem).sort((a, b) => byText(a.url, b.url));
  const causes = groupBy(report.allReferrers ? [] : problems, (link) => causeOf(link, report));
  const alike = [...causes.values()].filter((links) => links.length > MANY);
  const grouped = new Set(alike.flat());
  return { alike, single: problems.filter((link) => !grouped.has(link)) };
}

/** The referrers to list, in order. If that is not all, `pages` is how many pages hold the link. */
export function listedReferrers(
  { referrers }: CheckedLink,
  report: CheckReport,
): { readonly listed: Referrer[]; readonly pages?: number } {
  const listed = referrers.toSorted(byPlace);
  const pages = new Set(referrers.map(({ url }) => url)).size;
  return pages > MANY && !report.allReferrers
    ? { listed: listed.slice(0, FIRST_FEW), pages }
    : { listed };
}

export const onPages = (pages: number, { remedies }: CheckReport): string =>
  `on ${plural(pages, 'page')}; ${remedies.allReferrers}`;
