import { from, lastValueFrom, toArray } from 'rxjs';
import { checkLinks, type CheckOptions } from '../check/check.js';
import { gapOf } from '../check/completeness.js';
import { placeOf, withPaths } from '../check/file-paths.js';
import { emptyWeb, folderHttp, likelyBase } from '../check/folder-http.js';
import { mountOf } from '../check/mounts.js';
import { CHECK_FORMATS, checkReport, checkSummary } from '../terminal/output/check-reports.js';
import type { CheckedLink } from '../check/result.js';
import { UsageError } from '../errors.js';
import type { Command } from '../terminal/command.js';
import { CRAWL_FLAGS, FETCH_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import {
  choice,
  optional,
  repeated,
  toggle,
  valuesOf,
  namedSeeds,
} from '../terminal/flags/flags.js';
import { statusCodes, text } from '../terminal/flags/values.js';
import { readBaseline } from '../terminal/input/baseline.js';
import { targetsOf, type Targets } from '../terminal/input/check-targets.js';
import { readSeeds } from '../terminal/input/seeds.js';
import { interrupt } from '../terminal/interrupt.js';
import { liveRow } from '../terminal/output/event-line.js';
import { growthWarnings } from '../terminal/output/growth-warnings.js';
import { liveList } from '../terminal/output/live.js';
import { paintFor, warn } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';
import { Tally } from '../terminal/summary/tally.js';
import { verdictOn } from '../terminal/summary/verdict.js';
import { siteOf } from '../web/url/scope.js';

const FLAGS = {
  format: choice('Report', CHECK_FORMATS),
  'no-external': toggle('Make no request to any other host'),
  accept: repeated('Status codes that count as ok, such as 403,500-599', statusCodes),
  baseline: optional('An earlier JSON report; fail only on what it lacks', readBaseline),
  'base-url': optional('The URL that a folder will be served at', text),
  markdown: toggle('Also read the Markdown files of a folder that has HTML'),
  'all-referrers': toggle('List every page that holds a widely broken link'),
  input: CRAWL_FLAGS.input,
  ...FETCH_FLAGS,
  assets: toggle('Has no effect: assets are always checked'),
  'asset-host': repeated('Has no effect', text),
};

export const command: Command = {
  usage: 'URL|FOLDER… [options]',
  flags: FLAGS,
  examples: [
    ['https://example.com/docs/', 'All under /docs/, and all it links to'],
    ['./dist --no-external', 'A built site, offline'],
    ['README.md docs', 'Markdown, as a forge shows it'],
    ['./dist --format html > links.html', 'A report to browse'],
    ['./dist --baseline old.json', 'Fail on new breakage only'],
  ],

  async run(given) {
    const flags = valuesOf(FLAGS, given.texts);
    const listed = flags.input === undefined ? [] : await readSeeds(flags.input);
    const named = [...namedSeeds(given), ...listed];
    if (named.length === 0) throw new UsageError('name a URL or a folder to check');
    const targets = await targetsOf(named, flags['base-url'], flags.markdown);

    // A Markdown file may link to a heading of any other on the disk, so all must be in scope.
    const readsWholeDisk =
      targets.areLocal && !flags['base-url'] && targets.mounts.some(({ forge }) => forge);

    const start = performance.now();
    const stop = interrupt();
    const tally = new Tally();
    const results = await runCheck(targets, tally, {
      ...fetchOptions({ ...flags, 'asset-host': [] }),
      ...(readsWholeDisk && { scope: 'host' }),
      allowPrivate: flags['allow-private'] || targets.areLocal,
      external: !flags['no-external'],
      accept: flags.accept.flat(),
      until: stop.signal,
    });
    const gap = stop.happened ? undefined : gapOf(targets.seeds, results);

    const links = targets.mounts.length > 0 ? withPaths(targets.mounts, results) : results;
    const known = flags.baseline ?? new Set<string>();
    const report = {
      targets: targets.names,
      links,
      known,
      elapsed: performance.now() - start,
      isInterrupted: stop.happened,
      allReferrers: flags['all-referrers'],
      unreadMarkdown: targets.unreadMarkdown,
    };
    // A report of no broken links would mislead where nothing was read.
    if (gap?.kind !== 'seeds') {
      await print(await checkReport(flags.format, report, paintFor(process.stdout)));
      if (flags.format !== 'text') process.stderr.write(`${checkSummary(report)}\n`);
      if (!flags['base-url']) hintAtBase(targets, results);
    }
    const { line, code } = verdictOn({
      job: 'check',
      tally,
      interrupted: stop.happened,
      gap,
      hasBrokenLinks: links.some(({ verdict, url }) => verdict === 'broken' && !known.has(url)),
      place: targets.names.join(', '),
      queued: 0,
      isOutOfTime: false,
    });
    if (line) process.stderr.write(`${line}\n`);
    return code;
  },
};

async function runCheck(
  { seeds, mounts }: Targets,
  tally: Tally,
  options: CheckOptions,
): Promise<CheckedLink[]> {
  let queued = 0;
  const live = await liveList(() => tally.progress(queued));
  const watchGrowth = growthWarnings();
  const mounted = new Set(mounts.map(({ url }) => siteOf(url)));
  const isForeign = (url: string): boolean => mounted.has(siteOf(url)) && !mountOf(mounts, url);
  const check = checkLinks({
    ...options,
    isForeign,
    isMarkdown: (url) => mountOf(mounts, url)?.forge !== undefined,
    standsInFor: (url) => mounted.has(siteOf(url)),
    standIn(web) {
      // With --no-external, links that leave the folder are skipped. The crawl may still look for a
      // sitemap on the real host, and that request must not go out either.
      return folderHttp(mounts, (request) =>
        (!options.external && isForeign(request.url) ? emptyWeb : web)(request),
      );
    },
    progress: (counts) => void (queued = counts.queued + counts.inFlight),
    onEvent(event) {
      tally.count(event);
      watchGrowth(event);
      if (event.type === 'skipped') return;
      const shown = { ...event, url: placeOf(mounts, event.url) };
      live?.show((width) => liveRow(shown, width, paintFor(process.stderr)));
    },
  });
  try {
    return await lastValueFrom(from(seeds).pipe(check, toArray()));
  } finally {
    live?.close();
  }
}

/** A site that is built for a sub-path has most of its links broken until --base-url names that path. */
function hintAtBase({ mounts }: Targets, results: readonly CheckedLink[]): void {
  for (const mount of mounts.filter(({ forge }) => !forge)) {
    const missing = results.filter(({ url, status }) => status === 404 && mountOf([mount], url));
    const base = likelyBase(
      mount,
      missing.map(({ url }) => url),
    );
    if (base)
      warn(
        `${mount.dir} seems to be built for ${base}. If so, add --base-url https://example.com${base}, with your own host`,
      );
  }
}
