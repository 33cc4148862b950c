import type { Rules } from '../../frontier/rules/rules.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import { originOf } from '../../web/url/url.js';
import type { Counts } from '../database/worker-table.js';
import type { LoadedHostState } from '../database/host-table.js';
import type { Sql } from '../database/sql.js';
import { claim, unclaim } from '../database/url-table.js';
import type { LeaseReport } from '../worker/host-lease.js';

/** The host leases that still own their hosts, by token. */
export type OwnedHosts = ReadonlyMap<string, LoadedHostState>;

export interface Served {
  readonly claimed: readonly Entry[];
  /** The hosts whose leases ended. */
  readonly ended: ReadonlySet<string>;
}

/** How many more URLs may be claimed under the page limit. */
export const roomIn = ({ counted, held }: Counts, { maxPages }: Rules): number =>
  Math.max(maxPages - counted - held, 0);

/** Gives host leases more URLs, and ends those that are over or have none left. */
export async function serveHosts(
  sql: Sql,
  all: readonly LeaseReport[],
  owned: OwnedHosts,
  crawl: Counts,
  rules: Rules,
): Promise<Served> {
  const reserves = rules.maxPages < Infinity;
  const reports = all.filter(({ token }) => owned.has(token));
  const ended = new Set(reports.filter(({ isOver }) => isOver).map(({ host }) => host));
  if (reserves && ended.size > 0) crawl.held -= await unclaim(sql, [...ended]);

  const asking = reports.filter(({ wants }) => wants > 0);
  let room = roomIn(crawl, rules);
  const claims = asking.map((report, index) => {
    const wants = Math.min(report.wants, Math.ceil(room / (asking.length - index)));
    room -= wants;
    return { ...report, wants };
  });
  const claimed = await claim(sql, claims, reserves);
  if (reserves) crawl.held += claimed.filter(({ todo }) => todo === 'release').length;
  const served = new Set(claimed.map(({ url }) => originOf(url)));
  for (const { host, origin, token, isIdle } of asking) {
    if (isIdle && !served.has(origin) && !owned.get(token)?.survey) ended.add(host);
  }
  return { claimed, ended };
}
