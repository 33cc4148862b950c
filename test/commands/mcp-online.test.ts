import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { crawl } from 'rxcrawl';
import { lastValueFrom, of } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import type { EngineOptions } from '../../src/pipeline/settings.js';
import { isBeingWritten } from '../../src/store/folder.js';
import { CLI, rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, serve } from '../support/server.js';

async function agent(flags: string[], dir = join(scratch(), 'crawl')) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CLI, 'mcp', '--dir', dir, ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  async function call(name: string, input: Record<string, unknown>, options?: RequestOptions) {
    const { content, isError } = await client.callTool(
      { name, arguments: input },
      undefined,
      options,
    );
    return `${isError ? 'Error: ' : ''}${(content as { text: string }[])[0].text}`;
  }
  return { client, call, dir };
}

const ONLINE = ['--online', '--allow-private'];
const TEA =
  '<title>Tea</title><main><h1>Tea</h1><p>Leaves.<h2 id=brew>Brewing</h2><p>Brew sencha cool.</main>';

test('an agent fetches a page, and crawls sites in portions into a new folder that search then answers from', async () => {
  const site = await serve({
    '/docs': redirect('/docs/'),
    '/docs/': links('a', 'b', 'tea', '/outside'),
    '/docs/tea': TEA,
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /closed'),
    '/sitemap.xml': file('application/xml', '<urlset><url><loc>/docs/a</loc></url></urlset>'),
    '*': '<p>Nothing much.',
  });
  const other = await serve({ '/': '<p>Samovars hum.' });
  const { call, dir } = await agent(ONLINE);

  expect(await call('fetch', { url: `${site.origin}/docs/tea` })).toMatch(
    /^Source: \S+\/tea\n.*## Brewing/s,
  );
  expect(await call('fetch', { url: `${site.origin}/closed` })).toMatch(/^Error: .*robots.txt/);
  await call('fetch', { url: `${site.origin}/sitemap.xml` });
  expect(site.paths()).toEqual(['/docs/tea', '/sitemap.xml']);
  expect(await call('crawl', { url: `${other.origin}/none` })).toMatch(/^Error: .*404/);
  expect(existsSync(dir)).toBe(false);

  const portion = { url: `${site.origin}/docs`, maxPages: 2 };
  expect(await call('crawl', portion)).toContain('2 URLs still queued');
  expect(await Promise.all([call('crawl', portion), call('crawl', { url: other.origin })])).toEqual(
    [
      expect.stringMatching(/Fetched 2 pages.*Done/s),
      expect.stringMatching(/Fetched 1 page.*Done/s),
    ],
  );
  expect(site.paths()).not.toContain('/outside');
  expect(await call('search', { query: 'how do I brew sencha' })).toMatch(/^1\. .*\n\S+\/tea#brew/);
  expect(await call('search', { query: 'samovars' })).toContain(other.origin);
});

test('only http and https are taken, and no private address, not even that of a site in the folder', async () => {
  const site = await serve({ '/': TEA });
  const dir = join(scratch(), 'crawl');
  await rxcrawl(['crawl', site.origin, '-o', dir, '--allow-private']);
  site.requests.length = 0;
  const { call } = await agent(['--online'], dir);
  for (const tool of ['fetch', 'crawl']) {
    expect(await call(tool, { url: site.origin })).toMatch(/^Error: .*private address/);
    for (const url of [`file://${dir}/crawl.db`, dir, 'data:text/html,tea'])
      expect(await call(tool, { url })).toMatch(/^Error: .*is not a URL/);
  }
  expect(site.requests).toEqual([]);

  const { tools } = await (await agent([], dir)).client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['search', 'read', 'list', 'changes']);
});

test('an untrusted seed reaches no private address by its name or by a redirect', async () => {
  // Every request goes to this proxy, so no connection is made to the addresses below.
  const proxy = await serve({ 'http://public.test/': redirect('http://inner.test/'), '*': TEA });
  const options: EngineOptions = {
    trustsSeeds: false,
    scope: 'all',
    robots: false,
    proxy: proxy.origin,
    resolve: async (name) => [name === 'public.test' ? '93.184.216.34' : '127.0.0.1'],
  };
  for (const seed of ['http://public.test/', 'http://inner.test/']) {
    const last = await lastValueFrom(of(seed).pipe(crawl(options)));
    expect(last).toMatchObject({ url: 'http://inner.test/', reason: 'private-address' });
  }
  expect(proxy.paths()).toEqual(['http://public.test/']);
});

test("the user's patterns and page limit bind an agent's URLs and their redirects", async () => {
  const site = await serve({
    '/docs/': links('a', 'b', 'secret'),
    '/docs/moved': redirect('/docs/secret'),
    '/docs/away': redirect('/other'),
    '*': TEA,
  });
  const { call } = await agent([
    ...ONLINE,
    '--include=/docs/',
    '--exclude=secret',
    '--max-pages=2',
  ]);
  for (const tool of ['fetch', 'crawl']) {
    for (const path of ['/docs/secret', '/docs/%73ecret', '/docs/moved'])
      expect(await call(tool, { url: site.origin + path })).toMatch(/^Error: .*--exclude/);
    for (const path of ['/other', '/docs/away'])
      expect(await call(tool, { url: site.origin + path })).toMatch(/^Error: .*--include/);
  }
  expect(await call('crawl', { url: `${site.origin}/docs/`, maxPages: 50 })).toContain(
    'Fetched 2 pages',
  );
  expect(site.paths().filter((path) => /ecret|other/.test(path))).toEqual([]);
});

test("credentials reach an agent's site neither at once nor in a later run, until the user names it", async () => {
  const site = await serve({ '/': TEA });
  const header = ['--header', 'Authorization: Bearer opensesame'];
  const { call, dir } = await agent([
    ...ONLINE,
    ...header,
    '--login',
    `${site.origin}/in`,
    '--field',
    'a=b',
  ]);
  const sent = () => site.requests.filter(({ headers }) => headers.authorization);
  await call('fetch', { url: site.origin });
  expect(await call('crawl', { url: site.origin })).toContain('Done');
  expect(await call('crawl', { url: site.origin.replace('//', '//me:pw@') })).toContain(
    'no password',
  );
  expect((await rxcrawl(['recrawl', '--all', '-o', dir, ...header])).code).toBe(0);
  expect(site.paths()).toEqual(['/', '/', '/', '/']);
  expect(sent()).toEqual([]);

  await rxcrawl(['crawl', `${site.origin}/new`, '-o', dir, ...header]);
  expect(sent()).not.toEqual([]);
});

test('a crawl tells its progress, keeps its pages when it is cancelled, and carries on', async () => {
  const routes = { '/': `${TEA}${links('/slow')}`, '/slow': (): unknown => undefined };
  const site = await serve(routes);
  const { call, dir } = await agent(ONLINE);
  const cancel = new AbortController();
  const onprogress = ({ message }: { message?: string }) => cancel.abort(message);
  await expect(
    call('crawl', { url: site.origin }, { signal: cancel.signal, onprogress }),
  ).rejects.toThrow(/1 page fetched/);
  await expect.poll(() => isBeingWritten(dir)).toBe(false);
  expect(await call('read', { url: '/' })).toContain('sencha');

  Object.assign(routes, { '/slow': '<p>At last.' });
  expect(await call('crawl', { url: site.origin })).toMatch(/Fetched 1 page.*Done/s);
});
