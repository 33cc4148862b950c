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
 * @param run Gets the group's stored flags.
 * @param isEndless The run never ends, so only the group that was crawled last can have one.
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
    const sites = [...share.setAside];
    const more =
      sites.length > SITES_TO_NAME
        ? ` and ${plural(sites.length - SITES_TO_NAME, 'more site')}`
        : '';
    if (sites.length > 0) {
      warn(
        `${dir} also holds ${sites.slice(0, SITES_TO_NAME).join(', ')}${more}, which this run leaves as it was. --dir gives a site a folder of its own`,
      );
    }
    return runOn(share);
  }
  let worst = 0;
  for (let left = all.length; left > 0 && worst !== INTERRUPTED; left--) {
    // A run moves its group to the end.
    const current = groups();
    worst = Math.max(worst, await runOn(shareOf(current, current.slice(0, 1))));
  }
  return worst;
}
