import { readdirSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { lastValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { memoryBody } from '../../src/web/http/body.js';
import { rxcrawl } from '../support/cli.js';
import { savedPages } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';

const LARGE = Buffer.alloc(5 * 2 ** 20, 'x');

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
    const ran = await rxcrawl([
      'crawl',
      site.origin,
      '--no-robots',
      '--dir',
      dir,
      '--format',
      'jsonl',
      ...limits.split(' '),
    ]);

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

test.skipIf(availableParallelism() < 2)(
  'the second thread writes a body that it did not fetch',
  async () => {
    // The built module, since a worker cannot run TypeScript.
    const built = new URL('../../dist/store/page-thread.js', import.meta.url);
    const thread = new (await import(built.href)).PageThread({});
    onTestFinished(() => thread.close());
    const dir = scratch();
    const body = memoryBody(Buffer.from('龙井'));
    // It declines until it has been asked often enough, and has started.
    const writing = await vi.waitUntil(() => thread.write(body, join(dir, 'a/tea.txt'), dir), {
      interval: 1,
      timeout: 60_000,
    });
    await lastValueFrom(writing);

    expect(readFileSync(join(dir, 'a/tea.txt'), 'utf8')).toBe('龙井');
    expect(readdirSync(dir)).toEqual(['a']);
  },
);
