import type { Observable } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import type { Copies } from './storage/url-store.js';
import type { HttpStep } from '../web/http/http.js';
import type { Candidate } from './candidate.js';
import type { CrawlEvent } from './events.js';
import type { Visit } from './lease.js';
import type { Rules } from './rules/rules.js';
import type { KnownHosts } from './scheduling/dispatcher.js';
import type { DueUrl } from './scheduling/release-channel.js';

/** Where a crawl keeps its queue, its seen set and its hosts' clocks. */
export interface Frontier {
  /** Where it keeps them. */
  readonly kind: 'memory' | 'sqlite' | 'cluster';
  /** @internal Called once for each subscription to the crawl. */
  open(rules: Rules): OpenFrontier;
  /** @internal A folder from which its store can move a large body instead of copying it. */
  readonly spoolDir?: string;
}

export interface OpenFrontier {
  /** Offers a seed. */
  add(seed: Candidate): void;
  /** Says that no more seeds will come. */
  seal(): void;
  /** The first URLs, each when it is due. All others are their successors. */
  release(): Observable<DueUrl>;
  /** Commits an outcome together with its new links, or gives the URL a new due time. */
  settle(visit: Visit, newLinks: readonly Candidate[]): void;
  /** Makes due what was put off until all else is done. False if there is nothing of the kind. */
  releaseDeferred(): boolean;
  /** Commits what is settled, emits the last events and completes `events`. */
  finish(): void;
  /** Lets go of everything. What is not committed stays queued. */
  close(): void;

  /** Outcomes, each after its commit. Its error is the frontier's own. */
  readonly events: Observable<CrawlEvent>;
  /** Emits when the `distinct` in front of it should forget, to bound its memory. */
  readonly flushes: Observable<void>;
  /** How many URLs have no outcome yet. */
  readonly queued: number;
  readonly hosts: KnownHosts;
  /** The step that holds back an answer which would cost a good copy, until the site is known to be well. */
  readonly guard?: HttpStep;
  /** If a lease can lapse, the step that sends no request for one that has. */
  readonly fence?: HttpStep;
  /** Where `savePage()` puts bodies, if the frontier has a place for them. */
  readonly store?: BodyStore;
  readonly copies: Copies;
  /** If copies lie elsewhere, the step that has one at hand by the time that its URL has answered. */
  readonly recall?: HttpStep;
}
