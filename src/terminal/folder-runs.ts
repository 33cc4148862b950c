import { holdsCrawl, readFolder } from '../store/folder.js';
import {
  groupsWith,
  shareOf,
  siteGroups,
  type Share,
  type SiteGroup,
} from '../store/site-groups.js';
import { plural } from '../text/format/figures.js';
import { INTERRUPTED } from './command.js';
import type { Texts } from './flags/flags.js';
import { parseStoredFlags } from './flags/stored-flags.js';
import { warn } from './output/messages.js';

const SITES_TO_NAME = 3;

/**
 * Runs a job on a crawl folder: with seeds, on the sites that go with them; without, on each group
 * of sites in turn. Resolves to the worst exit code.
 *
 * @param run The job. It gets the part of the folder that it works on, and that part's stored flags.
 * @param isEndless The job never ends, as with `--watch`, so it runs only on the group that was crawled last.
 */
export async function runOnFolder(
  dir: string,
  seeds: Iterable<string> | undefined,
  run: (share: Share, stored: Texts) => Promise<number>,
  isEndless = false,
): Promise<number> {
  const groups = (): SiteGroup[] => (!seeds || holdsCrawl(dir) ? readFolder(dir, siteGroups) : []);
  const runOn = (share: Share): Promise<number> => run(share, parseStoredFlags(share.notes.flags));

  const all = groups();
  if (seeds || isEndless) {
    const share = shareOf(all, seeds ? groupsWith(all, seeds) : all.slice(-1));
    warnOfOtherSites(dir, [...share.setAside]);
    return runOn(share);
  }
  let worst = 0;
  for (let left = all.length; left > 0 && worst !== INTERRUPTED; left--) {
    // A run moves its group to the end of the list, so the next one to run is always the first.
    const current = groups();
    worst = Math.max(worst, await runOn(shareOf(current, current.slice(0, 1))));
  }
  return worst;
}

function warnOfOtherSites(dir: string, sites: readonly string[]): void {
  if (sites.length === 0) return;
  const unnamed = sites.length - SITES_TO_NAME;
  const more = unnamed > 0 ? ` and ${plural(unnamed, 'more site')}` : '';
  warn(
    `${dir} also holds ${sites.slice(0, SITES_TO_NAME).join(', ')}${more}, which this run leaves as it was. --dir gives a site a folder of its own`,
  );
}
