import { siteOf } from '../web/url/scope.js';
import type { Database } from './database.js';
import { openForWriting } from './folder.js';
import { noteOf, setNote } from './notes.js';
import { IS_READ_SITEMAP } from './roles.js';
import type { Share } from './site-groups.js';
import { LAST_FAILURE } from './status.js';

// What earlier runs have left undone on the sites of one run.

/** How many URLs ended with each status, and with each kind of failure. */
export interface Outcomes {
  readonly statuses: Readonly<Record<string, number>>;
  readonly failures: Readonly<Record<string, number>>;
}

type Job = 'crawl' | 'recrawl';

/** @param job To a recrawl, a page whose copy was kept through a failed visit has failed. */
export function outcomesOf(db: Database, { setAside }: Share, job: Job): Outcomes {
  const groups = db.rows<{ host: string; outcome: string; urls: number }>(
    `SELECT host, count(*) AS urls,
       coalesce(${job === 'recrawl' ? LAST_FAILURE : 'NULL'}, error_kind, CAST(status AS TEXT)) AS outcome
     FROM urls WHERE state IN ('fetched', 'failed') AND NOT ${IS_READ_SITEMAP} GROUP BY host, outcome`,
  );
  const statuses: Record<string, number> = {};
  const failures: Record<string, number> = {};
  for (const { host, outcome, urls } of groups) {
    const counts = /^\d+$/.test(outcome) ? statuses : failures;
    if (!setAside.has(siteOf(`${host}/`))) counts[outcome] = (counts[outcome] ?? 0) + urls;
  }
  return { statuses, failures };
}

/** How many pages count against the page limit. */
export const pagesCounted = (db: Database, { setAside }: Share): number =>
  db
    .all<{ host: string; pages: number }>(
      'SELECT host, count(*) AS pages FROM urls WHERE counted GROUP BY host',
    )
    .reduce((sum, { host, pages }) => sum + (setAside.has(siteOf(`${host}/`)) ? 0 : pages), 0);

const noteFor = (job: Job): string => `${job}-cut-short`;

/** A site of each group whose last run was cut short. */
const markedSites = (db: Database, job: Job): string[] =>
  JSON.parse(noteOf(db, noteFor(job)) ?? '[]') as string[];

/** Whether the site's trouble cut the last run of this job short. */
export const wasCutShort = (db: Database, { setAside }: Share, job: Job): boolean =>
  markedSites(db, job).some((site) => !setAside.has(site));

export function noteCutShort(dir: string, { setAside }: Share, job: Job, isSo: boolean): void {
  const folder = openForWriting(dir);
  try {
    const { db } = folder;
    const sites = markedSites(db, job).filter((site) => setAside.has(site));
    for (const root of isSo ? db.values<string>('SELECT url FROM roots') : []) {
      if (setAside.has(siteOf(root))) continue;
      sites.push(siteOf(root));
      break;
    }
    setNote(db, noteFor(job), JSON.stringify(sites));
    db.commit();
  } finally {
    folder.close();
  }
}
