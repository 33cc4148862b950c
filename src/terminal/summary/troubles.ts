import { breakdown, commandOn, errorsAmong, total } from './advice.js';
import type { Outcomes } from '../../store/shortfall.js';
import { count, plural } from '../../text/format/figures.js';
import { isRedirect } from '../../web/http/http.js';
import type { RunFacts } from './facts.js';
import { explain, withRemedy } from '../hints.js';

/** One cause for which a run is not done. It words that cause, or gives undefined if the facts do not show it. */
export type Trouble = (facts: RunFacts) => string | undefined;

/** A few answers of 403 are usual. A run that ends in this many in a row has more likely been banned. */
const REFUSALS_OF_A_BAN = 50;
/** Fewer failures than this say little of a site, whatever their share. */
const FEWEST_FAILURES = 5;

const sentence = (text: string): string => text.replace(/[.?]?$/, '');

const login: Trouble = ({ tally: { firstLoginFailure: first, failures } }) =>
  first &&
  `${plural(failures.login ?? 0, 'URL')} wanted a login, such as ${first.url} (${first.error.message}). The same command asks for them again: give it fresh credentials, such as a browser's --cookies, or --exclude what they do not open`;

const ban: Trouble = (facts) =>
  facts.tally.refusalsInARow >= REFUSALS_OF_A_BAN
    ? `the last ${count(facts.tally.refusalsInARow)} answers were all 403, so the site may have banned the crawler. Wait, and give it a longer --delay. ${askAgain(facts)}`
    : undefined;

const siteWide: Trouble = ({ tally: { outage: failure, unasked } }) =>
  failure?.kind === 'site-wide'
    ? `${failure.message}, which looks like an outage, so ${plural(unasked, 'URL')} kept what was saved. The same command asks again. Once you have seen that the change is real, --force takes it`
    : undefined;

const outage: Trouble = ({ tally }) =>
  tally.outage &&
  `${plural(tally.unasked, 'URL')} left unasked (${sentence(explain(tally.outage))}). The same command carries on`;

const deadSeeds: Trouble = ({ job, tally, deadSeeds: problems }) =>
  problems &&
  withRemedy(
    `no ${job === 'recrawl' ? 'page' : 'seed'} could be fetched: ${problems.join('; ')}`,
    tally.firstFailure,
  );

/** A run that got no page has mended nothing, so it also answers for what earlier runs left. */
const mostlyFailed: Trouble = (facts) => {
  const { tally, wholeCrawl, wasCutShort } = facts;
  const earlier = tally.hasPages ? undefined : wholeCrawl;
  const isMost = ({ failed, all }: Share): boolean => failed >= FEWEST_FAILURES && failed > all / 2;
  const shares = [tally, earlier ?? []].flat().map(shareOf);
  const share =
    shares.find(isMost) ??
    (wasCutShort && !tally.hasPages ? shares.find(({ failed }) => failed > 0) : undefined);
  if (!share) return undefined;
  const whose = share === shares[0] ? '' : "the crawl's ";
  return `${count(share.failed)} of ${whose}${plural(share.all, 'URL')} failed (${share.causes}). ${askAgain(facts)}, and --exclude leaves out those that are not wanted`;
};

const unmatched: Trouble = ({ unmatched: flags = [], queued }) =>
  flags.length > 0 && queued === 0
    ? `${flags.join(' and ')} never matched. Run it again with ${flags.length > 1 ? 'others' : 'another'}, or with --render if scripts make that part of the site`
    : undefined;

const checkGap: Trouble = ({ gap, tally }) => {
  if (!gap) return undefined;
  const [first] = gap.links;
  if (!first) return 'nothing could be checked: no URL was found';
  if (gap.kind === 'unread')
    return `${plural(gap.links.length, 'link')} of the site could not be checked, such as ${first.url} (${first.message})`;
  if (gap.kind === 'robots')
    return `robots.txt forbids every page that the seeds link to, such as ${first.url}. If the site is yours, --no-robots checks them`;
  const problems = gap.links.slice(0, 5).map(({ url, message, leavesFor }) => {
    return leavesFor
      ? `${url} redirects to ${leavesFor}, on another domain. To check that, give it as a seed`
      : `${url}: ${message}`;
  });
  const cause = first.reason === 'robots' ? { remedy: 'ignoreRobots' } : tally.firstFailure;
  return withRemedy(`nothing could be checked: ${problems.join('; ')}`, cause);
};

/** What the site did to a crawl, a recrawl or a worker. The first that holds is the one that is told. */
export const SITE_TROUBLES: readonly Trouble[] = [
  login,
  ban,
  siteWide,
  outage,
  deadSeeds,
  mostlyFailed,
];

/** What leaves a run without its result, though the site may be well. */
export const OTHER_TROUBLES: readonly Trouble[] = [unmatched, checkGap];

interface Share {
  readonly failed: number;
  readonly all: number;
  readonly causes: string;
}

/** A redirect is left out, since its target stands for it. */
function shareOf({
  statuses,
  failures,
  sharedDeadEnds: more = 0,
}: Outcomes & { sharedDeadEnds?: number }): Share {
  const errors = {
    ...errorsAmong(statuses),
    ...failures,
    ...(more > 0 && { 'redirected there': more }),
  };
  const ends = Object.entries(statuses).filter(([status]) => !isRedirect(Number(status)));
  const all = total(Object.fromEntries(ends)) + total(failures) + more;
  return { failed: total(errors), all, causes: breakdown(errors) };
}

function askAgain({ job, place }: RunFacts): string {
  if (job === 'recrawl') return `${commandOn(place, 'recrawl --all')} asks for them again`;
  return job === 'worker'
    ? 'A worker with --retry-failed asks for them again'
    : 'The same command asks for them again, as --retry-failed does';
}
