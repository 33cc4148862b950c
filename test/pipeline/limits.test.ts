import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { from, lastValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { crawl } from '../../src/index.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, serve, type Handler } from '../support/server.js';
import { crawlWeb } from '../support/web.js';

function warnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}

describe('a limit that cuts something is told', () => {
  const many = (length: number) => Array.from({ length }, (_, at) => `<a href=/${at}>`).join('');

  test.each([
    [100_000, []],
    [100_001, [expect.stringContaining('has over 100,000 links')]],
  ])('for %i links', async (length, expected) => {
    const told = warnings();
    const { origin } = await serve({ '/': many(length) });
    const event = await lastValueFrom(from([origin]).pipe(crawl(undefined, { maxPages: 1 })));
    expect([event.results[0].links.length, told()]).toEqual([100_000, expected]);
  });

  test('for robots.txt and a sitemap, on the command line', async () => {
    const { origin } = await serve({
      '/robots.txt': file('text/plain', '# Tea\n'.repeat(90_000)),
      '/sitemap.xml': file(
        'text/xml',
        `<urlset><url><loc>/${'a'.repeat(20_000)}</loc></url></urlset>`,
      ),
      '/': 'Tea',
    });
    const { stderr } = await rxcrawl(['crawl', origin, '--sitemap'], { cwd: scratch() });
    expect(stderr).toMatch(
      /^warning: \S+ is over 512,000 bytes.*\nwarning: \S+ lists a URL of over/,
    );
  });
});

test('a page whose DOM would not fit in the heap is too large, and no other', async () => {
  const { origin } = await serve({
    '/': `<a href=huge></a>${'<p>x'.repeat(10_000)}`,
    '/huge': '<p>x'.repeat(400_000),
  });
  const ran = await rxcrawl(['crawl', origin, '--select=a=a@href', '--format=jsonl'], {
    cwd: scratch(),
    env: { NODE_OPTIONS: '--max-old-space-size=192' },
  });
  expect([ran.code, ran.lines()]).toMatchObject([
    0,
    [{ status: 200 }, { error: { kind: 'too-large' } }],
  ]);
});

test('a download outlasts the timeout and the deadline only if it has a length and keeps its pace', async () => {
  const bytes = randomBytes(24_000);
  const slowly =
    (body: Buffer, step: number, headers: object, upTo = body.length): Handler =>
    (_request, response) => {
      let at = 0;
      const timer = setInterval(() => {
        if (at < upTo) response.write(body.subarray(at, (at += step)));
        else if (at >= body.length) response.end();
      }, 50);
      response.writeHead(200, { ...headers }).on('close', () => clearInterval(timer));
    };
  const packed = gzipSync(bytes);
  const length = { 'content-length': bytes.length };
  const routes = {
    '/healthy': slowly(bytes, 600, length),
    '/packed': slowly(packed, 600, { 'content-length': packed.length, 'content-encoding': 'gzip' }),
    '/drip': slowly(bytes, 50, length),
    '/stalled': slowly(bytes, 6000, length, 12_000),
    '/endless': slowly(bytes, 600, {}),
  };
  const { origin } = await serve(routes);
  const { outcomes } = await crawlWeb(
    Object.keys(routes).map((path) => origin + path),
    { timeout: 700, deadline: 1200, retries: 0, hostConcurrency: 5, outageWait: 0 },
  );
  expect(outcomes).toEqual({
    '/healthy': 200,
    '/packed': 200,
    '/drip': 'timeout',
    '/stalled': 'timeout',
    '/endless': 'timeout',
  });
});
