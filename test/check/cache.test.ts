import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckedLink } from 'rxcrawl';
import { expect, test } from 'vitest';
import { verdictsOf } from '../support/check.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Route } from '../support/server.js';

const DAY = 24 * 3_600_000;

async function linkedTo(routes: Record<string, Route>) {
  const other = await serve(routes, '127.0.0.2');
  const own: Record<string, Route> = {
    '/': links(...Object.keys(routes).map((path) => other.origin + path), '/own', '/out'),
    '/own': 'Ours',
    '/out': redirect(other.origin + Object.keys(routes)[0]),
  };
  const site = await serve(own);
  const cache = join(scratch(), 'new/links.json');
  async function check(...flags: string[]) {
    other.requests.length = 0;
    const args = [site.origin, '--cache', cache, '--retries', '0', '--outage-wait', '0s'];
    const ran = await rxcrawl(['check', ...args, '--format', 'jsonl', ...flags]);
    const results = ran.lines() as unknown as CheckedLink[];
    return { ...ran, results, verdicts: verdictsOf(results, other.origin) };
  }
  const text = () => readFileSync(cache, 'utf8');
  const wait = (days: number) =>
    writeFileSync(
      cache,
      text().replace(/(?<=(goodAt|failingSince)":)\d+/g, (at) => String(+at - days * DAY)),
    );
  return { other, own, site, cache, check, text, wait };
}

test('a second check asks other sites nothing and says the same, until the answers are too old', async () => {
  const { other, own, site, check, text, wait } = await linkedTo({
    '/a': 'A',
    '/moved': redirect('/a', 301),
    '/hook/s3cretpath?token=s3cretquery': redirect('/a?signature=s3cretsign', 308),
    '/a?signature=s3cretsign': 'A',
  });
  const first = await check();
  const saved = text();
  expect(saved).not.toContain('s3cret');

  const second = await check();
  expect(other.requests).toEqual([]);
  expect(second.verdicts).toEqual(first.verdicts);
  expect(second.results.find(({ url }) => url.endsWith('/moved'))).toMatchObject({
    cached: true,
    status: 200,
    warnings: first.results.find(({ url }) => url.endsWith('/moved'))!.warnings,
  });
  expect(text()).toBe(saved);
  expect((await check('--no-external')).verdicts['/a']).toBe('skipped external');

  own['/own'] = reply(500);
  wait(1.1);
  expect((await check('--max-age', '2d')).verdicts[`${site.origin}/own`]).toBe('broken status');
  expect(other.requests).toEqual([]);
  await check();
  expect(other.paths()).toContain('/a');
});

test('a link that was good may fail for three days, unless it is gone', async () => {
  const routes: Record<string, Route> = { '/a': 'A', '/slow': 'B', '/gone': 'C', '/back': 'D' };
  const { check, wait } = await linkedTo(routes);
  await check();
  wait(2);
  Object.assign(routes, { '/a': reply(502), '/slow': () => {}, '/back': reply(500) });
  const failing = await check('--timeout', '500ms');
  expect(failing).toMatchObject({
    code: 0,
    verdicts: { '/a': 'skipped failing', '/slow': 'skipped failing' },
  });
  expect(failing.results.find(({ url }) => url.endsWith('/a'))).toMatchObject({
    message: '502 Bad Gateway',
    warnings: [{ kind: 'failing' }],
  });

  wait(2.9);
  Object.assign(routes, { '/slow': 'B', '/gone': reply(410), '/back': 'D' });
  expect((await check()).verdicts).toMatchObject({
    '/a': 'skipped failing',
    '/gone': 'broken status',
    '/back': 'ok',
  });
  wait(0.2);
  Object.assign(routes, { '/gone': reply(500), '/back': reply(500) });
  expect((await check('--max-age', '0')).verdicts).toMatchObject({
    '/a': 'broken status',
    '/gone': 'broken status',
    '/back': 'skipped failing',
  });
});

test('a link that was last good over a week ago is broken at once', async () => {
  const routes: Record<string, Route> = { '/a': 'A' };
  const { check, wait } = await linkedTo(routes);
  await check();
  wait(7.1);
  routes['/a'] = reply(500);
  expect((await check()).verdicts['/a']).toBe('broken status');
});

test('a damaged cache is made again, and no other file is lost to it', async () => {
  const { other, cache, check, text } = await linkedTo({ '/a': 'A' });
  await check();
  for (const damage of [text().slice(0, 40), '{"name":"mine"}']) {
    writeFileSync(cache, damage);
    expect(await check()).toMatchObject({ code: 0, stderr: expect.stringContaining('damaged') });
    expect(readFileSync(`${cache}.damaged`, 'utf8')).toBe(damage);
    await check();
    expect(other.requests).toEqual([]);
  }
  writeFileSync(cache, '{"version":2,"links":{}}');
  expect(await check()).toMatchObject({ code: 2, stderr: expect.stringContaining('newer') });
  expect((await check('--cache', join(scratch(), 'README.md'))).code).toBe(2);
});
