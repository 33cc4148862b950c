import { lossIn } from '../scrape/losses.js';
import { holdsCrawl, readFolder } from '../store/folder.js';
import { noteOf } from '../store/notes.js';
import { noteCutShort, outcomesOf, wasCutShort } from '../store/shortfall.js';
import {
  groupsWith,
  shareOf,
  siteGroups,
  type Share,
  type SiteGroup,
} from '../store/site-groups.js';
import { plural } from '../text/format/figures.js';
import { INTERRUPTED } from './command.js';
import { refuseWithout, type Choice } from './crawl-pipeline.js';
import type { Texts } from './flags/flags.js';
import { parseStoredFlags } from './flags/stored-flags.js';
import type { Ending, RunFacts, Verdict } from './summary/verdict.js';
import type { Terminal } from './terminal.js';

const SITES_TO_NAME = 3;

/** One run on a part of a crawl folder. */
export interface FolderRun {
  readonly share: Share;
  readonly stored: Texts;
  /** The site's trouble cut the last run of this job on that part short. */
  readonly wasCutShort: boolean;
  /** What the folder adds to the facts about the run, once that has ended. */
  readonly facts: (ending: Ending) => Omit<RunFacts, keyof Ending>;
}

/**
 * Runs a job on a crawl folder: with seeds, on the sites that go with them; without, on each group
 * of sites in turn. Resolves to the worst exit code.
 *
 * @param isEndless The job never ends, as with `--watch`, so it runs only on the group that was crawled last.
 */
export async function runOnFolder(
  job: 'crawl' | 'recrawl',
  dir: string,
  seeds: Iterable<string> | undefined,
  choice: Choice,
  terminal: Terminal,
  run: (part: FolderRun) => Promise<Verdict>,
  isEndless = false,
): Promise<number> {
  const groups = (): SiteGroup[] => (!seeds || holdsCrawl(dir) ? readFolder(dir, siteGroups) : []);

  const note = (name: string): string | undefined =>
    holdsCrawl(dir) ? readFolder(dir, (db) => noteOf(db, name)) : undefined;
  if (note('pipeline')) refuseWithout(choice, dir);

  async function runOn(share: Share): Promise<number> {
    const was = holdsCrawl(dir) && readFolder(dir, (db) => wasCutShort(db, share, job));
    const { code, isCutShort = false } = await run({
      share,
      stored: parseStoredFlags(
        share.notes.flags,
        share.setAside.size > 0 ? undefined : note('options'),
      ),
      wasCutShort: was,
      facts: ({ tally, interrupted }) => ({
        job,
        place: dir,
        wasCutShort: was,
        pipelineFile: choice.file?.path,
        loss: interrupted || !holdsCrawl(dir) ? undefined : lossIn(dir),
        wholeCrawl:
          tally.hasPages || interrupted
            ? undefined
            : readFolder(dir, (db) => outcomesOf(db, share, job)),
      }),
    });
    if (code !== INTERRUPTED && isCutShort !== was) noteCutShort(dir, share, job, isCutShort);
    return code;
  }

  const all = groups();
  if (seeds || isEndless) {
    const share = shareOf(all, seeds ? groupsWith(all, seeds) : all.slice(-1));
    if (share.setAside.size > 0) terminal.warn(otherSites(dir, [...share.setAside]));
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

function otherSites(dir: string, sites: readonly string[]): string {
  const unnamed = sites.length - SITES_TO_NAME;
  const more = unnamed > 0 ? ` and ${plural(unnamed, 'more site')}` : '';
  return `${dir} also holds ${sites.slice(0, SITES_TO_NAME).join(', ')}${more}, which this run leaves as it was. --dir gives a site a folder of its own`;
}
