import { targetKey, type Candidate } from '../../frontier/candidate.js';
import type { CrawlEvent } from '../../frontier/events.js';
import { Intake } from '../../frontier/intake.js';
import { isProbe, type Visit } from '../../frontier/lease.js';
import {
  pendingEvents,
  OutcomeRecorder,
  type PendingEvents,
} from '../../frontier/outcome-recorder.js';
import { wantsSurvey } from '../../frontier/rules/policy.js';
import { endOfChain } from '../../frontier/rules/redirects.js';
import type { FollowUp, Rules } from '../../frontier/rules/rules.js';
import type { Refusal, Resumption } from '../../frontier/scheduling/host.js';
import { isUnderWay, type Entry } from '../../frontier/storage/url-store.js';
import { has, Role } from '../../store/roles.js';
import type { Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import type { Counts } from '../database/worker-table.js';
import type { Episode } from './calendar.js';
import { MissingReads, WriteSet, type ReadSet } from './write-set.js';

/** Gzipped, or the s3:// URL at which it is. */
type PackedBody = Buffer | string;

/** What a host lease did with one URL. */
export type PendingOutcome = { readonly token: string } & (
  | ({
      readonly visit: Visit;
      readonly links: readonly Candidate[];
      readonly body?: PackedBody;
    } & Pick<Episode, 'versions'>)
  | { readonly refusal: Refusal }
);

export interface Changes {
  /** The first of a worker's commits, in which its rules are applied to what is there. */
  readonly isFirst: boolean;
  /** `early`: given from the start, so tried again if an earlier run could not get it. */
  readonly seeds: readonly { readonly seed: Candidate; readonly early: boolean }[];
  readonly outcomes: readonly PendingOutcome[];
  /** Look whether other workers have settled what our redirects lead to. */
  readonly catchesUp: boolean;
  readonly isLast: boolean;
}

export interface Applied {
  readonly writes: WriteSet;
  readonly events: CrawlEvent[];
  readonly retries: Resumption[];
  readonly pending: PendingEvents;
  /** How many pages of the limit it uses up. */
  readonly spent: number;
}

interface Context {
  readonly rules: Rules;
  readonly pending: PendingEvents;
  /** The roots that the scope has taken in, and the database has not. */
  readonly roots: Root[];
  readonly notes: Readonly<Record<string, string>>;
  readonly spareIds: readonly number[];
  readonly hasOpenSeeds: boolean;
  /** No other worker is at work, and the queue is not that of a round which this one is to finish. */
  readonly takesQueue: boolean;
}

/** The URLs that the changes name. The rules seldom need to read any others. */
export function firstReads({ seeds, outcomes }: Changes, { knownIds }: ReadSet): MissingReads {
  const missing = new MissingReads();
  for (const { seed } of seeds) missing.keys.add(seed.key);
  for (const outcome of outcomes) {
    if ('refusal' in outcome) {
      missing.keys.add(outcome.refusal.refused.key);
      continue;
    }
    const { lease, answer, found } = outcome.visit;
    if (!isProbe(lease)) missing.keys.add(lease.key);
    if (answer?.location) missing.keys.add(targetKey(lease, answer.location));
    for (const { key } of outcome.links) missing.keys.add(key);
    for (const { key } of found) if (!knownIds.has(key)) missing.keys.add(key);
  }
  return missing;
}

/** Applies the rules that all frontiers share to a read set. The result is void if reads were missing. */
export function apply(reads: ReadSet, changes: Changes, context: Context): Applied {
  const { rules, roots, hasOpenSeeds } = context;
  // Few commits store their notes, so this one cannot wait for the first sitemap.
  const writes = new WriteSet(
    reads,
    roots,
    { listings: 'some', ...context.notes },
    context.spareIds,
  );
  const applied: Applied = {
    writes,
    events: [],
    retries: [],
    pending: pendingEvents(context.pending),
    spent: 0,
  };
  if (context.takesQueue) rules.takeQueue(writes);
  const planner = rules.sharedFollowUp?.(writes, changes.isFirst);
  const followUp: FollowUp = {
    changeOf: planner?.changeOf?.bind(planner),
    settled(entry, outcome) {
      planner?.settled?.(entry, outcome);
      writes.calendar.addHarvest(entry, outcome, !!rules.rounds);
    },
  };
  const listener = { queued() {}, skipped: (entry: Entry) => recorder.announce(entry) };
  const intake: Intake = new Intake(rules, writes, listener, hasOpenSeeds);
  const emit = (event: CrawlEvent): void => void applied.events.push(event);
  // A redirect's target is left to whoever holds the lease on its host.
  const resume = (next: Resumption): void => {
    if (next.dueAt > 0) applied.retries.push(next);
  };
  const recorder: OutcomeRecorder = new OutcomeRecorder(
    rules,
    { urls: writes, intake, followUp, emit, resume },
    applied.pending,
  );

  for (const { seed, early } of changes.seeds) {
    intake.started = !early;
    intake.add(seed);
  }
  if (changes.isFirst) intake.carryOn();
  for (const outcome of changes.outcomes) {
    if ('visit' in outcome) {
      const { lease } = outcome.visit;
      for (const old of outcome.versions ?? []) writes.calendar.addVersion(lease.id, old.at, old);
      recorder.settle(outcome.visit, outcome.links);
      // Two workers could each close half of a circle of redirects. This makes their commits conflict.
      const end = !isProbe(lease) && endOfChain(writes.get(lease.id), (key) => writes.find(key));
      if (end && isUnderWay(end)) writes.put(end);
      continue;
    }
    const { refused } = outcome.refusal;
    const entry = writes.get(refused.id);
    // The refusal was of the URL as it was claimed, and its depth or roles may have changed since.
    if (entry.depth !== refused.depth || entry.roles !== refused.roles) intake.requeue(entry);
    else recorder.refuse(outcome.refusal);
  }
  for (const { url } of roots) intake.reconsider(url);
  intake.rescope();
  if (changes.catchesUp || changes.isLast) recorder.catchUp();
  if (changes.isLast) recorder.finish();
  return { ...applied, spent: intake.counted };
}

/** Brings a crawl's counts up to date with a write set. */
export function recount(counts: Counts, { writes: { changed, reads }, spent }: Applied): void {
  counts.spent += spent;
  const count = (entry: Entry | undefined, sign: number): void => {
    if (entry?.counted) counts.counted += sign;
    if (!entry || !isUnderWay(entry)) return;
    counts.queued += sign;
    if (has(entry, Role.seed)) counts.seeds += sign;
  };
  for (const entry of changed.values()) {
    count(reads.entries.get(entry.id), -1);
    count(entry, 1);
  }
}

/** `distinct` gives a link only to its first finder. When that is dropped, the rest need all theirs. */
export const withAllLinks = (outcome: PendingOutcome): PendingOutcome =>
  'visit' in outcome ? { ...outcome, links: outcome.visit.found } : outcome;

/** Drops the outcomes of leases that have lost their hosts. */
export function fenced(all: Changes['outcomes'], owned: Map<string, unknown>): Changes['outcomes'] {
  const valid = all.filter(({ token }) => owned.has(token));
  return valid.length === all.length ? all : valid.map(withAllLinks);
}

/** The origins that get something to fetch, each with whether that includes its sitemaps. */
export function originsWithWork(
  { writes }: Applied,
  { seeds }: Changes,
  rules: Rules,
): Map<string, boolean> {
  const origins = new Map<string, boolean>();
  for (const entry of writes.changed.values()) {
    const isNews = entry.todo !== writes.reads.entries.get(entry.id)?.todo;
    if (isNews && isUnderWay(entry)) origins.set(originOf(entry.url), false);
  }
  for (const { seed } of seeds) if (wantsSurvey(seed, rules)) origins.set(originOf(seed.url), true);
  return origins;
}
