import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { begin, rxcrawl, start } from '../support/cli.js';
import { savedIn } from '../support/saved.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve, type Handler } from '../support/server.js';

const TROUBLES = {
  reset: (_request, response) => response.socket?.resetAndDestroy(),
  gateway: reply(502, 'Bad gateway'),
  error: reply(500, 'Oops'),
  forbidden: reply(403, 'No'),
  challenge: reply(202, 'Prove it', { 'x-amzn-waf-action': 'challenge' }),
  empty: reply(204),
} satisfies Record<string, Handler>;

const SITE_WIDE_FAULTS = {
  maintenance: (request, response) =>
    reply(200, `<title>Away</title>${request.url} is down for maintenance`)(request, response),
  login: reply(200, '<form>Password <input type=password></form>'),
  missing: reply(404),
  parked: reply(301, '', { location: '/parked' }),
} satisfies Record<string, Handler>;

const PAGES = ['/', '/a', '/b', '/a1', '/a2', '/b1', '/b2', '/i.png'];
const LEAVES = ['/a1', '/a2', '/b1', '/b2'];
const bodyOf = (path: string, version: number) =>
  `<title>Tea</title><p>Page ${path} in version ${version}.</p><img src=/i.png>` +
  links(...PAGES.filter((page) => page.slice(0, -1) === path));

const fetching = fc.record({
  command: fc.constantFrom('crawl', 'crawl', 'recrawl'),
  flags: fc.subarray(['--assets', '--no-save', '--depth=1', '--max-pages=3', '--exclude=b']),
  trouble: fc.option(fc.constantFrom(...Object.keys(TROUBLES), 'SIGINT', 'SIGTERM', 'SIGKILL'), {
    freq: 3,
  }),
  after: fc.nat(5),
});
const siteWide = fc.record({
  fault: fc.constantFrom(...Object.keys(SITE_WIDE_FAULTS)),
  after: fc.nat(5),
  killedAfter: fc.option(fc.integer({ min: 1, max: 6 }), { freq: 2 }),
});
const step = fc.oneof(
  { weight: 2, arbitrary: siteWide },
  { weight: 4, arbitrary: fetching },
  { weight: 2, arbitrary: fc.record({ edit: fc.constantFrom(...PAGES) }) },
  { weight: 1, arbitrary: fc.record({ toggle: fc.constantFrom(...LEAVES) }) },
  { weight: 1, arbitrary: fc.record({ read: fc.constantFrom(['search', 'tea'], ['export']) }) },
);
const numRuns = Number(process.env.MODEL_RUNS ?? 30);

/** Only a kill needs a process. */
const launch = (args: string[], cwd: string, isKilled: boolean) =>
  (isKilled ? start : begin)(args, { cwd });

test(
  'no run loses a good copy, and undisturbed ones end where a fresh crawl does',
  { timeout: numRuns * 30_000 },
  () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 10 }), async (steps) => {
        const versions = Object.fromEntries(PAGES.map((path) => [path, 0]));
        const removed = new Set<string>();
        let disturb: (...args: Parameters<Handler>) => boolean = () => false;
        const site: Handler = (request, response) => {
          const path = request.url!;
          if (disturb(request, response)) return;
          if (removed.has(path) || !PAGES.includes(path)) return reply(404)(request, response);
          const etag = `"${versions[path]}"`;
          const status = request.headers['if-none-match'] === etag ? 304 : 200;
          const type = path.endsWith('.png') ? 'image/png' : 'text/html';
          return reply(status, bodyOf(path, versions[path]), { etag, 'content-type': type })(
            request,
            response,
          );
        };
        const { origin } = await serve({ '*': site });
        const cwd = scratch();
        const dir = join(cwd, 'crawl');
        let mayBeTorn = false;

        for (const each of steps) {
          const before = savedIn(dir);
          if ('edit' in each) versions[each.edit]++;
          else if ('toggle' in each)
            removed[removed.has(each.toggle) ? 'delete' : 'add'](each.toggle);
          else if ('read' in each) await rxcrawl([...each.read], { cwd });
          else if ('fault' in each) {
            // A page that is fetched for the first time has no copy to compare with.
            await rxcrawl(['crawl', origin, '--assets', '--no-exclude'], { cwd });
            let asked = 0;
            disturb = (request, response) => {
              if (request.url === '/robots.txt' || asked++ < each.after) return false;
              if (asked === each.after + (each.killedAfter ?? NaN)) child.kill('SIGKILL');
              SITE_WIDE_FAULTS[each.fault](request, response);
              return true;
            };
            const { child, done } = launch(['recrawl', '--all'], cwd, each.killedAfter !== null);
            const { code } = await done;
            disturb = () => false;
            mayBeTorn ||= code === null;
            if (each.after === 0) expect(code ?? 3).toBe(3);
          } else {
            const { command, flags, trouble, after } = each;
            let asked = 0;
            disturb = (request, response) => {
              if (!trouble || asked++ < after) return false;
              if (trouble in TROUBLES) TROUBLES[trouble](request, response);
              else if (asked === after + 1) child.kill(trouble as NodeJS.Signals);
              return true;
            };
            const words =
              command === 'crawl'
                ? [origin, ...flags]
                : ['--all', ...flags.filter((flag) => flag !== '--no-save')];
            const args = [command, ...words, '--retries=1', '--outage-wait=0'];
            const { child, done } = launch(args, cwd, trouble === 'SIGKILL');
            await done;
            disturb = () => false;
            mayBeTorn ||= trouble === 'SIGKILL';
          }

          const now = savedIn(dir);
          for (const path of Object.keys(before))
            if (!removed.has(path)) expect(now).toHaveProperty([path]);
          for (const [path, { body, etag }] of Object.entries(now)) {
            const version = Number(/version (\d+)/.exec(body)?.[1]);
            expect(body).toBe(bodyOf(path, version));
            // A kill can fall between a file and its row, which the next visit puts right.
            if (!mayBeTorn) expect(etag).toBe(`"${version}"`);
          }
        }

        const fresh = join(cwd, 'fresh');
        const [crawled] = await Promise.all(
          [dir, fresh].map((each) =>
            rxcrawl(['crawl', origin, '--assets', '--no-exclude', '-o', each], { cwd }),
          ),
        );
        const recrawled = await rxcrawl(['recrawl', '--all'], { cwd });
        expect([crawled.code, recrawled.code]).toEqual([0, 0]);
        expect(savedIn(dir)).toEqual(savedIn(fresh));
        const [ours, theirs] = await Promise.all(
          [dir, fresh].map(async (each) =>
            (await rxcrawl(['export', '-o', each], { cwd }))
              .lines()
              .map(({ url, text }) => [url, text].join())
              .sort(),
          ),
        );
        expect(ours).toEqual(theirs);
      }),
      { numRuns, endOnFailure: true },
    ),
);
