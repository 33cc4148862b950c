import { routeOf, targetOf } from './url.js';

const MAX_URL_LENGTH = 2048;
const MAX_REPEATS = 4;

/** Whether a URL looks like one of an endless series: too long, or made of one repeated part. */
export function isTrap(url: string): boolean {
  if (url.length > MAX_URL_LENGTH) return true;
  const parts = (targetOf(url) + routeOf(url)).split(/[/?&;#]/);
  if (parts.length - new Set(parts).size < MAX_REPEATS) return false;
  const counts = new Map<string, number>();
  for (const part of parts) {
    const count = (counts.get(part) ?? 0) + 1;
    // Numbers and empty parts repeat in honest paths too: /tiles/0/0/0/0/0.png, /proxy/https://…
    if (count > (/^\d*$/.test(part) ? 2 * MAX_REPEATS : MAX_REPEATS)) return true;
    counts.set(part, count);
  }
  return false;
}
