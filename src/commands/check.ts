import { from, lastValueFrom, toArray } from 'rxjs';
import { checkLinks, type CheckOptions } from '../check/check.js';
import { placeOf, withPaths } from '../check/file-paths.js';
import { emptyWeb, folderHttp, likelyBase, mountOf } from '../check/folder-http.js';
import { CHECK_FORMATS, checkReport, checkSummary } from '../check/report/index.js';
import type { CheckedLink } from '../check/result.js';
import { FatalError, UsageError } from '../errors.js';
import { Tally } from '../pipeline/report/tally.js';
import { INTERRUPTED, type Command } from '../terminal/command.js';
import { CRAWL_FLAGS, FETCH_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import { choice, optional, repeated, toggle, valuesOf } from '../terminal/flags/flags.js';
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
import { plural } from '../text/format/figures.js';
import { sameDomain, siteOf } from '../web/url/scope.js';
import { absoluteUrl } from '../web/url/url.js';

const FOUND_BROKEN = 1;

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

  async run({ words, seeds, texts }) {
    const flags = valuesOf(FLAGS, texts);
    const listed = flags.input === undefined ? [] : await readSeeds(flags.input);
    const named = [...(words.length > 0 ? words : seeds), ...listed];
    if (named.length === 0) throw new UsageError('name a URL or a folder to check');
    const targets = await targetsOf(named, flags['base-url'], flags.markdown);

    const start = performance.now();
    const stop = interrupt();
    const results = await runCheck(targets, {
      ...fetchOptions({ ...flags, 'asset-host': [] }),
      // The anchors of Markdown are read wherever it lies.
      ...(targets.areLocal &&
        !flags['base-url'] &&
        targets.mounts.some(({ forge }) => forge) && { scope: 'host' }),
      allowPrivate: flags['allow-private'] || targets.areLocal,
      external: !flags['no-external'],
      accept: flags.accept.flat(),
      until: stop.signal,
    });
    if (!stop.happened) requireSomethingChecked(targets, results);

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
    await print(await checkReport(flags.format, report, paintFor(process.stdout)));
    if (flags.format !== 'text') process.stderr.write(`${checkSummary(report)}\n`);
    if (!flags['base-url']) hintAtBase(targets, results);
    if (stop.happened) return INTERRUPTED;
    requireSiteRead(targets, results);
    return links.some(({ verdict, url }) => verdict === 'broken' && !known.has(url))
      ? FOUND_BROKEN
      : 0;
  },
};

async function runCheck({ seeds, mounts }: Targets, options: CheckOptions): Promise<CheckedLink[]> {
  const tally = new Tally();
  let queued = 0;
  const live = await liveList(() => tally.progress(queued));
  const watchGrowth = growthWarnings(live);
  const mounted = new Set(mounts.map(({ url }) => siteOf(url)));
  const isForeign = (url: string): boolean => mounted.has(siteOf(url)) && !mountOf(mounts, url);
  const check = checkLinks({
    ...options,
    isForeign,
    isMarkdown: (url) => mountOf(mounts, url)?.forge !== undefined,
    standsInFor: (url) => mounted.has(siteOf(url)),
    standIn(web) {
      // Such links are skipped, but the crawl may look there for a sitemap of its own accord.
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

/** A check that could not get at the site must not pass for a clean one. */
function requireSomethingChecked({ seeds }: Targets, results: readonly CheckedLink[]): void {
  if (results.length === 0) throw new FatalError('nothing could be checked: no URL was found');
  const urls = new Set(
    seeds.flatMap((seed) => [absoluteUrl(seed), absoluteUrl(seed, undefined, true)]),
  );
  const ofSeeds = results.filter(({ url }) => urls.has(url));
  const problemOf = ({ url, status, message, redirects }: CheckedLink): string | undefined => {
    const end = redirects.at(-1)?.location;
    if (end && !sameDomain(url, end)) {
      return `${url} redirects to ${end}, on another domain. To check that, give it as a seed`;
    }
    return status === null ? `${url}: ${message}` : undefined;
  };
  const problems = ofSeeds.map(problemOf);
  if (ofSeeds.length > 0 && problems.every(Boolean)) {
    throw new FatalError(`nothing could be checked: ${problems.slice(0, 5).join('; ')}`);
  }
}

/** Nor may one that lost the site on the way, or was shut out of a part of it. */
function requireSiteRead({ seeds }: Targets, results: readonly CheckedLink[]): void {
  const sites = new Set(seeds.map((seed) => siteOf(absoluteUrl(seed))));
  const unread = results.filter(
    ({ url, reason }) => reason === 'blocked' || (reason === 'outage' && sites.has(siteOf(url))),
  );
  if (!unread[0]) return;
  throw new FatalError(
    `not done: ${plural(unread.length, 'link')} of the site could not be checked, such as ${unread[0].url} (${unread[0].message})`,
  );
}
