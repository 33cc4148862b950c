import { from, lastValueFrom, toArray } from 'rxjs';
import { LinkCache } from '../check/cache.js';
import { checkLinks, type CheckOptions } from '../check/check.js';
import { gapOf } from '../check/completeness.js';
import { likelyBase } from '../check/folder-http.js';
import { mountOf, placeOf, withPaths } from '../check/mounts.js';
import { checkSummary } from '../check/report/report.js';
import type { CheckedLink } from '../check/result.js';
import { UsageError } from '../errors.js';
import { defineCommand } from '../terminal/command.js';
import { CRAWL_FLAGS, FETCH_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import {
  choice,
  namedSeeds,
  optional,
  repeated,
  toggle,
  withDefault,
} from '../terminal/flags/flags.js';
import { duration, statusCodes, text } from '../terminal/flags/values.js';
import { REMEDIES } from '../terminal/hints.js';
import { readBaseline } from '../terminal/input/baseline.js';
import { targetsOf, type Targets } from '../terminal/input/check-targets.js';
import { readSeeds } from '../terminal/input/seeds.js';
import { CHECK_FORMATS, checkReport } from '../terminal/output/check-reports.js';
import { liveRow } from '../terminal/output/event-line.js';
import { liveList } from '../terminal/output/live.js';
import { Tally } from '../terminal/summary/tally.js';
import { verdictOn } from '../terminal/summary/verdict.js';
import type { Terminal } from '../terminal/terminal.js';

export const command = defineCommand({
  usage: 'URL|FOLDER…',
  takesWords: true,
  flags: {
    format: choice('Report', CHECK_FORMATS),
    'no-external': toggle('Make no request to any other host'),
    accept: repeated('Status codes that count as ok, such as 403,500-599', statusCodes),
    baseline: optional('An earlier JSON report; fail only on what it lacks', readBaseline),
    cache: optional("A file in which to remember other sites' answers", text),
    'max-age': withDefault('How long a good answer in the cache is trusted', duration, '1d'),
    'base-url': optional('The URL that a folder will be served at', text),
    'all-referrers': toggle('List every place and link that shares a finding'),
    input: CRAWL_FLAGS.input,
    ...FETCH_FLAGS,
  },
  examples: [
    ['https://example.com/docs/', 'All under /docs/, and all it links to'],
    ['./dist --no-external', 'A built site, offline'],
    ['README.md docs', 'Markdown, as a forge shows it'],
    ['./dist --format html > links.html', 'A report to browse'],
    ['./dist --baseline old.json', 'Fail on new breakage only'],
    ['. --cache .links.json --format github', 'Annotate a pull request'],
  ],

  async run(flags, terminal, given) {
    const listed = flags.input === undefined ? [] : await readSeeds(flags.input, terminal.io);
    const named = [...namedSeeds(given), ...listed];
    if (named.length === 0) throw new UsageError('name a URL or a folder to check');
    const targets = await targetsOf(named, flags['base-url']);

    // A Markdown file may link to a heading of any other on the disk, so all must be in scope.
    const readsWholeDisk =
      targets.areLocal && !flags['base-url'] && targets.mounts.some(({ forge }) => forge);

    const accept = flags.accept.flat();
    // This is slow to load, and most checks have no cache.
    const file = flags.cache && (await import('../terminal/input/link-cache.js'));
    const earlier = file && file.readLinkCache(flags.cache!, terminal.warn);
    const cache = earlier ? new LinkCache(earlier, flags['max-age'], accept) : undefined;

    const start = performance.now();
    const tally = new Tally();
    const results = await runCheck(targets, tally, terminal, {
      ...fetchOptions(flags, terminal),
      ...(readsWholeDisk && { scope: 'host' }),
      allowPrivate: flags['allow-private'] || targets.areLocal,
      external: !flags['no-external'],
      accept,
      cache,
      until: terminal.stop,
    });
    if (file && cache) file.writeLinkCache(flags.cache!, cache, terminal.warn);
    const gap = terminal.isInterrupted ? undefined : gapOf(targets.seeds, results);

    const links = targets.mounts.length > 0 ? withPaths(targets.mounts, results) : results;
    const known = flags.baseline ?? new Set<string>();
    const report = {
      targets: targets.names,
      links,
      known,
      elapsed: performance.now() - start,
      isInterrupted: terminal.isInterrupted,
      allReferrers: flags['all-referrers'],
      remedies: REMEDIES,
    };
    // A report of no broken links would mislead where nothing was read.
    if (gap?.kind !== 'seeds') {
      await terminal.print(checkReport(flags.format, report, terminal.paintFor('stdout')));
      if (flags.format !== 'text') terminal.tell(checkSummary(report));
      if (!flags['base-url']) hintAtBase(targets, results, terminal);
    }
    const { line, code } = verdictOn({
      job: 'check',
      tally,
      interrupted: terminal.isInterrupted,
      gap,
      hasBrokenLinks: links.some(({ verdict, url }) => verdict === 'broken' && !known.has(url)),
      place: targets.names.join(', '),
      queued: 0,
      isOutOfTime: false,
    });
    if (line) terminal.tell(line);
    return code;
  },
});

async function runCheck(
  { seeds, mounts }: Targets,
  tally: Tally,
  terminal: Terminal,
  options: CheckOptions,
): Promise<CheckedLink[]> {
  let queued = 0;
  const live = await liveList(terminal, () => tally.progress(queued));
  const check = checkLinks({
    ...options,
    mounts,
    progress: (counts) => void (queued = counts.queued + counts.inFlight),
    onEvent(event) {
      tally.count(event);
      if (event.type === 'skipped') return;
      const shown = { ...event, url: placeOf(mounts, event.url) };
      live?.show((width, paint) => liveRow(shown, width, paint));
    },
  });
  try {
    return await lastValueFrom(from(seeds).pipe(check, toArray()));
  } finally {
    live?.close();
  }
}

/** A site that is built for a sub-path has most of its links broken until --base-url names that path. */
function hintAtBase(
  { mounts }: Targets,
  results: readonly CheckedLink[],
  terminal: Terminal,
): void {
  for (const mount of mounts.filter(({ forge }) => !forge)) {
    const missing = results.filter(({ url, status }) => status === 404 && mountOf([mount], url));
    const base = likelyBase(
      mount,
      missing.map(({ url }) => url),
    );
    if (base)
      terminal.warn(
        `${mount.dir} seems to be built for ${base}. If so, add --base-url https://example.com${base}, with your own host`,
      );
  }
}
