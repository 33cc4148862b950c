import { keyOf, type Candidate } from '../../frontier/candidate.js';
import type { CrawlEvent } from '../../frontier/events.js';
import type { Rules, Visit } from '../../frontier/frontier.js';
import { Intake, isUnderWay } from '../../frontier/intake.js';
import { looseEnds, OutcomeRecorder, type LooseEnds } from '../../frontier/outcome-recorder.js';
import type { Refusal, Resumption } from '../../frontier/scheduling/dispatcher.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import { has, Role } from '../../store/roles.js';
import type { Root } from '../../web/url/scope.js';
import type { Counts } from '../database/crawl-table.js';
import type { Sql } from '../database/sql.js';
import { fill } from '../database/url-table.js';
import { MissingReads, WriteSet, type ReadSet } from './write-set.js';

/** What a turn did with one URL. */
export type PendingOutcome = { readonly token: string } & (
  | { readonly visit: Visit; readonly links: readonly Candidate[]; readonly body?: Buffer }
  | { readonly refusal: Refusal }
);

export interface Changes {
  /** The first of a worker's commits, in which its rules are applied to what is there. */
  readonly isFirst: boolean;
  /** `early`: given from the start, so tried again if an earlier run could not get it. */
  readonly seeds: readonly { readonly seed: Candidate; readonly early: boolean }[];
  readonly deeds: readonly PendingOutcome[];
  /** Look whether other workers have settled what our redirects lead to. */
  readonly catchesUp: boolean;
  readonly isLast: boolean;
}

export interface Applied {
  readonly draft: WriteSet;
  readonly events: CrawlEvent[];
  readonly retries: Resumption[];
  readonly ends: LooseEnds;
}

interface Context {
  readonly rules: Rules;
  readonly ends: LooseEnds;
  /** Those that the scope has taken in, and the database has not. */
  readonly roots: Root[];
  readonly hasOpenSeeds: boolean;
}

/** Applies the rules of every frontier to an excerpt, reading more of it until they have enough. */
export async function apply(
  sql: Sql,
  excerpt: ReadSet,
  changes: Changes,
  context: Context,
): Promise<Applied> {
  for (let gaps = firstGaps(changes, excerpt); ;) {
    await fill(sql, excerpt, gaps);
    const applied = attempt(new WriteSet(excerpt, context.roots), changes, context);
    gaps = applied.draft.gaps;
    if (gaps.isEmpty) return applied;
  }
}

/** Nearly always, all that is needed. */
function firstGaps({ seeds, deeds }: Changes, { knownIds }: ReadSet): MissingReads {
  const gaps = new MissingReads();
  for (const { seed } of seeds) gaps.keys.add(seed.key);
  for (const deed of deeds) {
    if ('refusal' in deed) {
      gaps.keys.add(deed.refusal.refused.key);
      continue;
    }
    const { lease, answer, found } = deed.visit;
    if (lease.mode !== 'robots') gaps.keys.add(lease.key);
    if (answer?.location) gaps.keys.add(keyOf({ url: answer.location }));
    for (const { key } of deed.links) gaps.keys.add(key);
    for (const { key } of found) if (!knownIds.has(key)) gaps.keys.add(key);
  }
  return gaps;
}

function attempt(draft: WriteSet, changes: Changes, context: Context): Applied {
  const { rules, roots, hasOpenSeeds } = context;
  const applied: Applied = { draft, events: [], retries: [], ends: looseEnds(context.ends) };
  const listener = { queued() {}, skipped: (entry: Entry) => recorder.announce(entry) };
  const intake: Intake = new Intake(rules, draft, listener, hasOpenSeeds);
  const emit = (event: CrawlEvent): void => void applied.events.push(event);
  // A redirect's target is left to whoever has its host's turn.
  const resume = (next: Resumption): void => {
    if (next.attempt > 0) applied.retries.push(next);
  };
  const recorder: OutcomeRecorder = new OutcomeRecorder(
    rules,
    { urls: draft, intake, emit, resume },
    applied.ends,
  );

  for (const { seed, early } of changes.seeds) {
    intake.started = !early;
    intake.add(seed);
  }
  if (changes.isFirst) intake.carryOn();
  for (const deed of changes.deeds) {
    if ('visit' in deed) {
      for (const link of deed.links) intake.add(link);
      recorder.settle(deed.visit);
      continue;
    }
    const { refused } = deed.refusal;
    const entry = draft.get(refused.id);
    // It was judged as it stood when it was claimed.
    if (entry.depth !== refused.depth || entry.roles !== refused.roles) intake.requeue(entry);
    else recorder.refuse(deed.refusal);
  }
  for (const { url } of roots) intake.reconsider(url);
  intake.rescope();
  if (changes.catchesUp || changes.isLast) recorder.catchUp();
  if (changes.isLast) recorder.finish();
  return applied;
}

/** Brings a crawl's counts up to date with a draft. */
export function recount(counts: Counts, { changed, excerpt }: WriteSet): void {
  const count = (entry: Entry | undefined, sign: number): void => {
    if (entry?.counted) counts.counted += sign;
    if (!entry || !isUnderWay(entry)) return;
    counts.queued += sign;
    if (entry.todo === 'settle') counts.held += sign;
    if (has(entry, Role.seed)) counts.seeds += sign;
  };
  for (const entry of changed.values()) {
    count(excerpt.entries.get(entry.id), -1);
    count(entry, 1);
  }
}
