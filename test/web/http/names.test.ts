import { setTimeout as sleep } from 'node:timers/promises';
import { checkLinks } from 'rxcrawl';
import { lastValueFrom, of } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SystemResolver } from '../../../src/web/http/node/system-resolver.js';
import { rxcrawl } from '../../support/cli.js';
import { serveSocks } from '../../support/proxy-server.js';
import { names } from '../../support/raw-client.js';
import { folderOf, scratch } from '../../support/scratch.js';
import { links, serve } from '../../support/server.js';
import { crawlWeb } from '../../support/web.js';

const named = (origin: string, name: string) => `${origin.replace('127.0.0.1', name)}/`;

test('the hosts file holds in helper processes too', async () => {
  const system = new SystemResolver();
  onTestFinished(() => system.close());
  const answers = await Promise.all(Array.from({ length: 5 }, () => system.resolve('localhost')));
  for (const addresses of answers) expect(addresses).toContain('127.0.0.1');
});

test('lookups go on where no helper can be started', async () => {
  const { execPath } = process;
  onTestFinished(() => void (process.execPath = execPath));
  process.execPath = `${scratch()}/no-node`;
  const system = new SystemResolver();
  const answers = await Promise.all(Array.from({ length: 5 }, () => system.resolve('localhost')));
  for (const addresses of answers) expect(addresses).toContain('127.0.0.1');
});

test('a lookup within a request spends none of its timeout, and a slow server still does', async () => {
  const server = await serve({ '/': 'Hello', '/slow': () => {} });
  const socks = await serveSocks();
  const resolve = () => sleep(1200, ['127.0.0.1']);
  const proxy = `socks5h://${socks.address.replace('127.0.0.1', 'proxy.test')}`;
  const site = named(server.origin, 'site.test');
  const options = { resolve, proxy, timeout: 1000, retries: 0, robots: false };
  const { outcomes } = await crawlWeb([site, `${site}slow`], options);
  expect(outcomes).toEqual({ '/': 200, '/slow': 'timeout' });
});

test('a dead name holds no slot, at the first try or at a retry', async () => {
  const server = await serve({ '/': links('a'), '/a': '' });
  const seenAt: number[] = [];
  const resolve = async (name: string) => {
    if (name === 'live.test') return ['127.0.0.1'];
    await vi.waitFor(() => expect(server.paths()).toEqual(['/', '/a']), 10_000);
    seenAt.push(server.paths().length);
    return [];
  };
  const [dead, live] = [named(server.origin, 'dead.test'), named(server.origin, 'live.test')];
  const { outcomes } = await crawlWeb([dead, live], { resolve, concurrency: 1, retries: 1 });
  expect(outcomes).toEqual({ '/': 'dns', [live]: 200, [`${live}a`]: 200 });
  expect(seenAt).toEqual([2, 2]);
});

test('socks5h looks up no name, and still keeps out of private addresses', async () => {
  const routes = { '/': '' };
  const server = await serve(routes);
  const [other, local] = [named(server.origin, 'other.test'), named(server.origin, 'localhost')];
  routes['/'] = links(other, local, `${server.origin}/`);
  const resolve = vi.fn(names({}));
  const proxy = `socks5h://${(await serveSocks()).address}`;
  const { outcomes } = await crawlWeb([named(server.origin, 'site.test')], {
    resolve,
    proxy,
    scope: 'all',
  });
  expect(outcomes).toEqual({
    '/': 200,
    [other]: 200,
    [local]: 'private-address',
    [`${server.origin}/`]: 'private-address',
  });
  expect(resolve).not.toHaveBeenCalled();
});

test('the name that a folder stands in for is not looked up', async () => {
  const mounts = [{ dir: folderOf({ 'index.html': 'Hello' }), url: 'https://site.test/' }];
  const resolve = vi.fn(names({}));
  const check = checkLinks({
    resolve,
    mounts,
  });
  expect(await lastValueFrom(of('https://site.test/').pipe(check))).toMatchObject({
    verdict: 'ok',
  });
  expect(resolve).not.toHaveBeenCalled();
});

test('an unusable all_proxy stops only a request that would go through it', async () => {
  const env = { all_proxy: 'socks4://127.0.0.1:1' };
  const dir = folderOf({ 'index.html': links('https://onThread.test/') });
  expect((await rxcrawl(['check', dir, '--no-external'], { env })).code).toBe(0);

  const server = await serve({ '/': 'Hello' });
  const refused = await rxcrawl(['get', server.origin], { env });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('all_proxy') });
  expect(server.requests).toEqual([]);
  const excepted = await rxcrawl(['get', server.origin], {
    env: { ...env, no_proxy: '127.0.0.1' },
  });
  expect(excepted.stdout).toBe('Hello');
});
