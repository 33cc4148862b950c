import { count } from '../../text/format/figures.js';

/** A page's links up to a limit. It warns if that leaves some out. */
export function upToLimit<Link>(
  links: readonly Link[],
  limit: number,
  url: string,
  warn: (message: string) => void,
): readonly Link[] {
  if (links.length <= limit) return links;
  warn(`${url} has over ${count(limit)} links, the limit for a page. The rest are left out`);
  return links.slice(0, limit);
}
