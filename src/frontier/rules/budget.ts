import type { Lease } from '../lease.js';
import type { Entry, UrlStore } from '../storage/url-store.js';

/** What counts against a job's page limit. */
export interface Budget {
  /** The pages that earlier runs have used up. */
  spent(urls: UrlStore): number;
  /** What a URL uses up for as long as it is stored like this. */
  ofEntry(entry: Entry | undefined): number;
  /** What the last request for a URL uses up, given its entry before and after. */
  ofVisit(lease: Lease, before: Entry, after: Entry): number;
}

/** The limit is on the pages that the frontier holds, whichever run fetched them. */
export const WHOLE_CRAWL: Budget = {
  spent: (urls) => urls.count('counted'),
  ofEntry: (entry) => Number(!!entry?.counted),
  ofVisit: () => 0,
};

/** The limit is on this run's pages. A known redirect leads to no new URL, but has cost a request all the same. */
export const THIS_RUN: Budget = {
  spent: () => 0,
  ofEntry: () => 0,
  ofVisit: ({ mode }, before, after) =>
    Number(mode !== 'sitemap' && (after.counted || before.state !== 'queued')),
};
