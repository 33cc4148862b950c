import type { SeedEnd } from '../../store/seeds.js';
import { adviceFor } from './reasons.js';

/** Why a seed gave the crawl nothing to go on; undefined if it did. */
export function seedProblem({
  seed,
  url,
  state,
  status,
  reason,
  error,
}: SeedEnd): string | undefined {
  const subject = url === seed ? seed : `${seed} redirects to ${url}, which`;
  if (state === 'failed') return `${subject} failed: ${error}`;
  if (reason === 'scope') return `${subject} is on another domain. To crawl it, give it as a seed`;
  if (reason) return `${subject} is ${adviceFor(reason, 'it')}`;
  return state === 'fetched' && status && status >= 400
    ? `${subject} answered ${status}`
    : undefined;
}
