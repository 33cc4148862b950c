import type { ClusterPlace } from '../../cluster/database/crawls.js';
import { UsageError } from '../../errors.js';
import { fetchedPages, holdsPages, holdsRecords } from '../../scrape/fetched-pages.js';
import type { Database } from '../../store/database.js';
import type { Harvest } from '../../store/records.js';
import { readSavedText, savedMarkup, savedPagesOf } from '../../store/saved-pages.js';
import type { SeedEnd } from '../../store/seeds.js';
import type { Share } from '../../store/site-groups.js';
import { loadDom } from '../../text/html/dom.js';
import { isHtml } from '../../web/http/content-type.js';
import type { CommandPipeline } from '../crawl-pipeline.js';
import { adviceFor } from './advice.js';
import type { Ending, RunFacts } from './verdict.js';

const SEEDS_TO_EXPLAIN = 5;
/** Once a seed has answered, no more than this many are looked up. */
const SEEDS_TO_LOOK_AT = 1000;

/** What became of the seeds, if none led anywhere. Otherwise it warns of those that led nowhere. */
export async function deadSeeds(
  ends: Iterable<SeedEnd | undefined> | AsyncIterable<SeedEnd | undefined>,
  place: string,
  /** Whether the crawl fetched any page. A sitemap can supply pages although the seed answers 404. */
  hasPages: boolean,
  warn: (message: string) => void,
): Promise<string[] | undefined> {
  const problems: string[] = [];
  let answered = false;
  let count = 0;
  for await (const end of ends) {
    if (answered && count >= SEEDS_TO_LOOK_AT) break;
    count++;
    answered ||=
      (end?.state === 'fetched' && (hasPages || (end.status ?? 0) < 400)) ||
      // A seed with a key or a body of its own is not found by its URL.
      (!end && hasPages) ||
      end?.state === 'queued' ||
      (end?.reason === 'scope' && hasPages);
    const problem = end && seedProblem(end);
    if (problem && problems.length < SEEDS_TO_EXPLAIN) problems.push(problem);
  }
  if (count === 0) throw new UsageError(`name a URL to crawl; ${place} holds no seeds`);
  if (!answered) return problems;
  problems.forEach(warn);
  return undefined;
}

/** Why a seed gave the crawl nothing to go on; undefined if it did. */
function seedProblem({ seed, url, state, status, reason, error }: SeedEnd): string | undefined {
  const subject = url === seed ? seed : `${seed} redirects to ${url}, which`;
  if (state === 'failed') return `${subject} failed: ${error}`;
  if (reason === 'scope') return `${subject} is on another domain. To crawl it, give it as a seed`;
  if (reason) return `${subject} is ${adviceFor(reason, 'it')}`;
  return state === 'fetched' && status && status >= 400
    ? `${subject} answered ${status}`
    : undefined;
}

// A selector or a pattern is judged by the whole crawl, so that every run on it comes to the same verdict.

/** The flags, as typed, that have matched nowhere in a folder's crawl and leave it without a result. */
export function unmatchedInFolder(
  dir: string,
  db: Database,
  share: Share,
  pipeline: CommandPipeline,
): string[] {
  const { scraper, keep } = pipeline;
  if (!holdsPages(db, share)) return [];
  for (const { records } of scraper ? fetchedPages(db, share, keep) : []) {
    if (scraper?.recall(records?.items ?? [])) break;
  }
  const hasTried = !!pipeline.file && !!db.value(`SELECT 1 FROM records WHERE facts ->> 'isOwn'`);
  if (hasTried && !holdsRecords(db, share)) return ['extractRecords()'];
  return [...unmatchedOf(pipeline, holdsPages(db, share, keep)), ...unmatchedContent(dir, db)];
}

/** The same for `--keep`, `--each` and `--select`, once the scraper has seen the crawl's records. */
const unmatchedOf = ({ scraper, keep }: CommandPipeline, hasKept: boolean): string[] =>
  keep.length > 0 && !hasKept
    ? keep.map(({ source }) => `--keep '${source}'`)
    : (scraper?.futileFlags ?? []);

function unmatchedContent(dir: string, db: Database): string[] {
  const saved = savedPagesOf(dir, db, 'main');
  const { content } = saved.selectors;
  if (!content) return [];
  let wasTried = false;
  for (const page of savedMarkup(db)) {
    try {
      if (!isHtml(page.mediaType)) continue;
      if (loadDom(readSavedText(saved, page)).root().find(content).length > 0) return [];
      wasTried = true;
    } catch {
      // A page that cannot be read says nothing of the selector.
    }
  }
  return wasTried ? [`--content "${content}"`] : [];
}

/** What a cluster's database adds to the facts about a worker's run. */
export async function workerFacts(
  place: ClusterPlace,
  seeds: Iterable<string> | undefined,
  pipeline: CommandPipeline,
  { tally, interrupted }: Ending,
  warn: (message: string) => void,
): Promise<Omit<RunFacts, keyof Ending>> {
  const cluster = await import('../../cluster/index.js');
  const own = { job: 'worker', place: cluster.placeLabel(place) } as const;
  if (interrupted) return own;
  const wholeCrawl = tally.hasPages ? undefined : await cluster.clusterStatusOf(place);
  return cluster.withCluster(place, async (pool) => {
    const { scraper, keep, saves } = pipeline;
    const ends = cluster.seedEnds(pool, place, seeds);
    const facts = {
      ...own,
      wholeCrawl,
      isStuckAtSeeds: tally.hasPages && !tally.hasGoneOn && !!tally.skips.nofollow,
      deadSeeds: await deadSeeds(
        ends,
        own.place,
        tally.hasPages || (!!pipeline.file && !!wholeCrawl?.statuses[200]),
        warn,
      ),
    };
    if (!scraper && keep.length === 0) return facts;
    const { hasSaved, records } = await cluster.resultsOf(pool, place);
    for (const json of records) scraper?.recall((JSON.parse(json) as Harvest).records?.items ?? []);
    return { ...facts, unmatched: unmatchedOf(pipeline, hasSaved || !saves) };
  });
}
