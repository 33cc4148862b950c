import { commandOn } from './advice.js';
import { plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { FAILED, FOUND_FAULTS, INTERRUPTED } from '../command.js';
import type { RunFacts } from './facts.js';
import { OTHER_TROUBLES, SITE_TROUBLES, type Trouble } from './troubles.js';

export interface Verdict {
  /** The last line. A check has none unless it is not done, as its report ends in a summary. */
  readonly line: string | undefined;
  readonly code: number;
  /** The site's trouble cut the run short, so the next one has that to mend. */
  readonly isCutShort?: boolean;
}

/** The last line and the exit code of every command that fetches. */
export function verdictOn(facts: RunFacts): Verdict {
  const isCheck = facts.job === 'check';
  if (!facts.interrupted) {
    const firstOf = (troubles: readonly Trouble[]): string | undefined =>
      troubles.map((trouble) => trouble(facts)).find(Boolean);
    // To a check, a URL that fails is a finding.
    const ofSite = isCheck ? undefined : firstOf(SITE_TROUBLES);
    const trouble = ofSite ?? firstOf(OTHER_TROUBLES);
    if (trouble)
      return { line: oneLine(`Not done: ${trouble}`), code: FAILED, isCutShort: !!ofSite };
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

function drainedLine({ job, place, tally, nextDue, hasNoBudget }: RunFacts): string {
  if (job === 'recrawl') {
    const idle = hasNoBudget ? 'Nothing fetched' : 'Nothing is due';
    return `${tally.isEmpty ? idle : 'Done'}. ${nextDue}`;
  }
  const idle = `Done. Nothing is left to fetch in ${place}`;
  if (job === 'worker')
    return `${tally.isEmpty ? idle : 'The crawl is done'}. "rxcrawl pull", with the same --cluster and --name, copies it into a folder`;
  return tally.isEmpty
    ? `${idle}. ${commandOn(place, 'recrawl')} refreshes a crawl, and --retry-failed repairs one`
    : 'Done';
}
