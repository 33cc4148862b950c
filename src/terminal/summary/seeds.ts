import { UsageError } from '../../errors.js';
import { adviceFor } from './advice.js';
import type { SeedEnd } from '../../store/seeds.js';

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
