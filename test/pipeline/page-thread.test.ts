import { readdirSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { lastValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { linkReader } from '../../src/web/html/page-links.js';
import { memoryBody } from '../../src/web/http/body.js';
import { rxcrawl } from '../support/cli.js';
import { savedPages } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';

test.skipIf(availableParallelism() < 2)(
  'the second thread writes files and finds links as the first does',
  async () => {
    // The built module, since a worker cannot run TypeScript.
    const built = new URL('../../dist/pipeline/page-thread.js', import.meta.url);
    const thread = new (await import(built.href)).PageThread();
    onTestFinished(() => thread.close());
    const tempDir = scratch();
    const write = (name: string) =>
      thread.write(memoryBody(Buffer.from('龙井')), { path: join(tempDir, name), tempDir });
    // It declines until it has been asked often enough, and has started.
    await lastValueFrom(
      await vi.waitUntil(() => write('a/tea.txt'), { interval: 1, timeout: 60_000 }),
    );
    expect(readFileSync(join(tempDir, 'a/tea.txt'), 'utf8')).toBe('龙井');
    await expect(lastValueFrom(write('a/tea.txt/b'))).rejects.toMatchObject({ name: 'FatalError' });
    expect(readdirSync(tempDir)).toEqual(['a']);

    const options = { assets: true, agent: 'tea' };
    const source = { url: 'https://a.test/', contentType: 'text/html', defaultEncoding: 'UTF-8' };
    // Pages that share links, and have enough between them to fill the table that both sides keep.
    for (const first of [0, 8000, 16_000, 0]) {
      const links = Array.from({ length: 15_000 }, (_, at) => `<a href=/${first + at}>a</a>`);
      const bytes = Buffer.from(`<meta name=tea content=noindex><img src=/x>${links.join('')}`);
      expect(await lastValueFrom(thread.scan(memoryBody(bytes), source, options))).toEqual(
        linkReader(options)({ ...source, bytes }),
      );
    }
    thread.close();
    expect(write('late.txt')).toBeUndefined();
  },
);

const LARGE = Buffer.alloc(5 * 2 ** 20, 'x');
/** Only a fast crawl hands its requests over, and this makes one of any. */
const STOPPED_CLOCK = '--import=data:text/javascript,performance.now=()=>1';

test.skipIf(availableParallelism() < 2)(
  'requests that the second thread makes end as those of the first do',
  async () => {
    const cases: Record<string, Handler> = {
      '/cookie': reply(200, links('/after-cookie'), { 'set-cookie': 'tea=green' }),
      '/gzip': reply(200, gzipSync(links('/after-gzip')), { 'content-encoding': 'gzip' }),
      '/untyped': (_request, response) => response.end(`<html>${links('/after-untyped')}`),
      '/empty': reply(200),
      '/moved': redirect('/after-moved'),
      '/large': file('application/zip', LARGE),
      '/too-large': file('application/zip', Buffer.concat([LARGE, LARGE])),
      '/reset': (request) => request.socket.destroy(),
      // It takes longer than the timeout, which its steady bytes extend.
      '/slow': async (_request, response) => {
        response.writeHead(200, { 'content-length': 60_000 });
        for (let piece = 0; piece < 6; piece++) {
          response.write(Buffer.alloc(10_000));
          await sleep(500);
        }
        response.end();
      },
      '/hangs': (_request, response) => response.write(LARGE),
    };
    const sockets = new Set<unknown>();
    // One page leads to the next until one is asked for on a second connection, which is the thread's.
    const site = await serve({
      ...cases,
      '*': (request, response) => {
        if (request.url!.startsWith('/after')) return reply(200)(request, response);
        const isHandedOver = sockets.add(request.socket).size > 1;
        const next = isHandedOver ? Object.keys(cases) : [`/page-${site.requests.length}`];
        return reply(200, links(...next))(request, response);
      },
    });
    const dir = scratch();
    const limits = '-c 1 --retries 0 --outage-wait 0s --timeout 2s --max-size 8MB --max-time 100s';
    const ran = await rxcrawl(
      [
        'crawl',
        site.origin,
        '--no-robots',
        '--always',
        'page',
        '--dir',
        dir,
        '--format',
        'jsonl',
        ...limits.split(' '),
      ],
      { env: { NODE_OPTIONS: STOPPED_CLOCK } },
    );

    const ends = ran
      .lines()
      .map(({ url, status, error }) => [new URL(url).pathname, status ?? error.kind]);
    expect(Object.fromEntries(ends.filter(([path]) => !/^\/(page|$)/.test(path)))).toEqual({
      ...Object.fromEntries(
        ['cookie', 'gzip', 'untyped'].flatMap((name) => [
          [`/${name}`, 200],
          [`/after-${name}`, 200],
        ]),
      ),
      '/empty': 200,
      '/moved': 302,
      '/after-moved': 200,
      '/large': 200,
      '/slow': 200,
      '/too-large': 'too-large',
      '/reset': 'reset',
      '/hangs': 'timeout',
    });
    expect(site.requests.at(-1)!.headers.cookie).toBe('tea=green');
    const fileOf = (path: string) =>
      ran.lines().find(({ url }) => url === site.origin + path)!.file;
    expect(statSync(join(dir, fileOf('/large'))).size).toBe(LARGE.length);
    expect(savedPages(dir)[fileOf('/gzip')]).toBe(links('/after-gzip'));
    expect(readdirSync(join(dir, '.partial'))).toEqual([]);
  },
);
