import type { Frontier, OpenFrontier } from '../frontier/frontier.js';

/** A frontier whose queue can be read from outside the crawl, for a progress line. */
export function watched(inner: Frontier): { frontier: Frontier; queued: () => number } {
  let opened: OpenFrontier | undefined;
  return {
    frontier: { ...inner, open: (rules) => (opened = inner.open(rules)) },
    queued: () => opened?.queued ?? 0,
  };
}
