import type { CheckGap } from '../../check/completeness.js';
import type { Outcomes } from '../../store/shortfall.js';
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
  /** The last outcomes of all the crawl's URLs. Needed only of a run that got no page. */
  readonly wholeCrawl?: Outcomes;
  /** The site's trouble cut the run before this one short. */
  readonly wasCutShort?: boolean;
  /** The flags, as typed, that have matched nowhere in the whole crawl and leave it without a result. */
  readonly unmatched?: readonly string[];
  /** Of a recrawl: the sentence that says when the next page is due. */
  readonly nextDue?: string;
  /** Of a recrawl: `--max-pages` is 0. */
  readonly hasNoBudget?: boolean;
  /** Of a check: why it says too little about the site to pass. */
  readonly gap?: CheckGap;
  /** Of a check: it found broken links that the baseline lacks. */
  readonly hasBrokenLinks?: boolean;
}
