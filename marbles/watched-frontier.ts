import { memoryFrontier, type Frontier } from 'rxcrawl';
import { map } from 'rxjs';

/** A memory frontier that notes what passes between it and the loop. */
export function watchedFrontier() {
  const inner = memoryFrontier();
  /** The links that came with each outcome. */
  const offered: string[][] = [];
  /** After each release, how many URLs had no slot yet. */
  const waiting: number[] = [];
  let unclaimed = 0;

  const counted = (urls) =>
    urls.pipe(
      map((due) => {
        waiting.push(++unclaimed);
        const claim = () => (unclaimed--, due.claim());
        return { ...due, claim, successors: counted(due.successors) };
      }),
    );
  const frontier: Frontier = {
    open(rules) {
      const open = inner.open(rules);
      const [release, settle] = [open.release.bind(open), open.settle.bind(open)];
      return Object.assign(open, {
        release: () => counted(release()),
        settle(visit, links) {
          offered.push(links.map(({ url }) => url));
          settle(visit, links);
        },
      });
    },
  };
  return { frontier, offered, waiting };
}
