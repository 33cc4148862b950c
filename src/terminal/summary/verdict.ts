import type { CheckGap } from '../../check/completeness.js';
import { lossText, type Loss } from '../../scrape/losses.js';
import type { Outcomes } from '../../store/shortfall.js';
import { count, plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isRedirect } from '../../web/http/http.js';
import { FAILED, FOUND_FAULTS, INTERRUPTED } from '../command.js';
import { explain, withRemedy } from '../hints.js';
import { breakdown, commandOn, errorsAmong, quoted, total } from './advice.js';
import type { Tally } from './tally.js';

/** How a run came to its end. */
export interface Ending {
  readonly tally: Tally;
  readonly queued: number;
  readonly interrupted: boolean;
  /** `--max-time` has passed. */
  readonly isOutOfTime: boolean;
}

/** All that the verdict on a run rests on. A command gives the facts that it has. */
export interface RunFacts extends Ending {
  /** A worker is a `crawl` on a cluster. */
  readonly job: 'crawl' | 'recrawl' | 'check' | 'worker';
  /** The crawl folder, the shared crawl, or what was checked. */
  readonly place: string;
  /** The run ended while its seeds were being queued. */
  readonly isSeeding?: boolean;
  /** What became of the seeds, if none led anywhere. */
  readonly deadSeeds?: readonly string[];
  /** The seeds say `nofollow`, so the crawl has not got past them. */
  readonly isStuckAtSeeds?: boolean;
  /** The last outcomes of all the crawl's URLs. Needed only of a run that got no page. */
  readonly wholeCrawl?: Outcomes;
  /** The site's trouble cut the run before this one short. */
  readonly wasCutShort?: boolean;
  /** The flags, as typed, that have matched nowhere in the whole crawl and leave it without a result. */
  readonly unmatched?: readonly string[];
  readonly pipelineFile?: string | undefined;
  /** The site has changed under the scraper. */
  readonly loss?: Loss | undefined;
  /** Of a recrawl: the sentence that says when the next page is due. */
  readonly nextDue?: string;
  /** Of a recrawl: `--max-pages` is 0. */
  readonly hasNoBudget?: boolean;
  /** Of a check: why it says too little about the site to pass. */
  readonly gap?: CheckGap;
  /** Of a check: it found broken links that the baseline lacks. */
  readonly hasBrokenLinks?: boolean;
}

export interface Verdict {
  /** The last line. A check has none unless it is not done, as its report ends in a summary. */
  readonly line: string | undefined;
  readonly code: number;
  /** The site's trouble cut the run short, so the next one has that to mend. */
  readonly isCutShort?: boolean;
  /** Why it is not done. */
  readonly trouble?: string;
}

/** The last line and the exit code of every command that fetches. */
export function verdictOn(facts: RunFacts): Verdict {
  const isCheck = facts.job === 'check';
  if (!facts.interrupted) {
    const firstOf = (troubles: readonly Trouble[]): string | undefined =>
      troubles.map((trouble) => trouble(facts)).find(Boolean);
    // To a check, a URL that fails is a finding.
    const ofSite = isCheck ? undefined : firstOf(SITE_TROUBLES);
    const trouble = unrendered(facts) ?? ofSite ?? firstOf(OTHER_TROUBLES);
    if (trouble)
      return { line: oneLine(`Not done: ${trouble}`), code: FAILED, isCutShort: !!ofSite, trouble };
  }
  return {
    line: isCheck ? undefined : oneLine(closingLine(facts)),
    code: facts.interrupted ? INTERRUPTED : facts.hasBrokenLinks ? FOUND_FAULTS : 0,
  };
}

function closingLine(facts: RunFacts): string {
  const { job, queued, interrupted, isOutOfTime, nextDue } = facts;
  if (facts.isSeeding) {
    return interrupted
      ? 'Interrupted before all the seeds were queued. To carry on, give the same seeds again'
      : 'Stopped before all the seeds were queued. To carry on, give the same seeds again, with more time';
  }
  const left = `${plural(queued, 'URL')} still queued`;
  const carryOn = `${left}: ${job === 'worker' ? 'other workers carry on, and the same command joins again' : 'the same command carries on'}`;
  if (interrupted) return `Interrupted. ${(queued === 0 && nextDue) || carryOn}`;
  if (queued === 0) return drainedLine(facts);
  if (isOutOfTime) return `Done, up to --max-time. ${carryOn}`;
  if (job === 'recrawl') return `Done, up to --max-pages. ${carryOn}`;
  return `Done, up to --max-pages. ${left}: run again with a higher --max-pages${job === 'crawl' ? ', or none,' : ''} to carry on`;
}

function drainedLine(facts: RunFacts): string {
  const { job, place, tally, nextDue, hasNoBudget } = facts;
  if (job === 'recrawl') {
    const idle = hasNoBudget ? 'Nothing fetched' : 'Nothing is due';
    return `${tally.isEmpty ? idle : 'Done'}. ${nextDue}`;
  }
  const idle = `Done. Nothing is left to fetch in ${place}`;
  if (job === 'worker')
    return `${tally.isEmpty ? idle : 'The crawl is done'}. "rxcrawl pull", with the same --cluster and --name, copies it into a folder`;
  return tally.isEmpty
    ? `${idle}. ${recrawlCommand(facts, '')} refreshes a crawl, and --retry-failed repairs one`
    : 'Done';
}

/** One cause for which a run is not done. It words that cause, or gives undefined if the facts do not show it. */
type Trouble = (facts: RunFacts) => string | undefined;

/** A few answers of 403 are usual. A run that ends in this many in a row has more likely been banned. */
const REFUSALS_OF_A_BAN = 50;
/** Fewer failures than this say little of a site, whatever their share. */
const FEWEST_FAILURES = 5;

const sentence = (text: string): string => text.replace(/[.?]?$/, '');

const login: Trouble = ({ tally: { firstLoginFailure: first, failures } }) =>
  first &&
  `${plural(failures.login ?? 0, 'URL')} wanted a login, such as ${first.url} (${first.error.message}). The same command asks for them again: give it fresh credentials, such as a browser's --cookies, or --exclude what they do not open`;

const unrendered: Trouble = ({ tally: { firstUnrendered: first } }) =>
  first && `${first.url} was not read: ${explain(first.error)}`;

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
  const own = tally.firstOwnFailure;
  const example = own ? `, such as ${own.url}: ${sentence(own.error.message)}` : '';
  const whose = share === shares[0] ? '' : "the crawl's ";
  return `${count(share.failed)} of ${whose}${plural(share.all, 'URL')} failed (${share.causes})${example}. ${askAgain(facts)}, and --exclude leaves out those that are not wanted`;
};

const unmatched: Trouble = ({ unmatched: flags = [], queued }) =>
  flags.length > 0 && queued === 0
    ? `${flags.join(' and ')} never matched. Run it again with ${flags.length > 1 ? 'others' : 'another'}, or with --render if scripts make that part of the site`
    : undefined;

const lostRecords: Trouble = ({ loss }) =>
  loss &&
  `${lossText(loss)}. Mend the scraper, or once you have seen that the change is real, take it with --force`;

const nofollow: Trouble = ({ isStuckAtSeeds }) =>
  isStuckAtSeeds
    ? 'the seed says nofollow, so none of its links were followed. If you may crawl the site, --no-robots-meta follows them'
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
const SITE_TROUBLES: readonly Trouble[] = [login, ban, siteWide, outage, deadSeeds, mostlyFailed];

/** What leaves a run without its result, though the site may be well. */
const OTHER_TROUBLES: readonly Trouble[] = [lostRecords, nofollow, unmatched, checkGap];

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

const recrawlCommand = ({ place, pipelineFile }: RunFacts, flags: string): string =>
  commandOn(place, `recrawl${flags}${pipelineFile ? ` --pipeline ${quoted(pipelineFile)}` : ''}`);

function askAgain(facts: RunFacts): string {
  const { job } = facts;
  if (job === 'recrawl') return `${recrawlCommand(facts, ' --all')} asks for them again`;
  return job === 'worker'
    ? 'A worker with --retry-failed asks for them again'
    : 'The same command asks for them again, as --retry-failed does';
}
