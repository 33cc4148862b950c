import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve } from '../support/server.js';

const locations = (xml: string) => Array.from(xml.matchAll(/<loc>(.*?)</g), ([, url]) => url);

async function crawled(...seeds: string[]) {
  const [dir, out] = [scratch(), scratch()];
  await rxcrawl(['crawl', ...seeds, '--dir', dir]);
  const sitemap = (...args: string[]) =>
    rxcrawl(['export', '--dir', dir, '--format', 'sitemap', ...args], { cwd: out });
  return {
    dir,
    out,
    sitemap,
    listed: (name: string) => locations(readFileSync(join(out, name), 'utf8')),
  };
}

test('each host gets a file, without the pages whose canonical URL is another', async () => {
  const one = await serve({
    '/': `<link rel=canonical href=/>${links('/print', '/copy', '/a')}`,
    '/print': '<link rel="Canonical" href=a>',
    '/copy': reply(200, '', { link: '</x.css>; rel=preload, </a>; rel="canonical"' }),
    '/a': '<body><link rel=canonical href=/>',
  });
  const two = await serve({ '/': '' });
  const { sitemap, listed } = await crawled(one.origin, two.origin);

  const { stderr } = await sitemap('--to', 'sitemap.xml');
  const second = `sitemap-http_127.0.0.1_${new URL(two.origin).port}.xml`;
  expect(listed('sitemap.xml')).toEqual([`${one.origin}/`, `${one.origin}/a`]);
  expect(listed(second)).toEqual([`${two.origin}/`]);
  expect(stderr).toContain(second);
  expect(stderr).toContain('left out 2 pages');

  const printed = await sitemap();
  expect(locations(printed.stdout)).toHaveLength(3);
  expect(printed.stderr).toMatch(/one host.*--to/);
});

test.each([
  ['50 MB', 26_000, 2000],
  ['50,000 URLs', 50_000, 1],
])('past %s it is split under an index', async (_limit, pages, length) => {
  const { origin } = await serve({ '/': '' });
  const { dir, out, sitemap, listed } = await crawled(origin);
  const db = new Database(join(dir, 'crawl.db'));
  db.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${pages})
    INSERT INTO urls (url, host, depth, roles, state, status, content_type)
    SELECT '${origin}/${'x'.repeat(length)}' || i, '${origin}', 1, 1, 'fetched', 200, 'text/html' FROM n;
    INSERT OR IGNORE INTO responses (id, status_text, headers, links) SELECT id, 'OK', '{}', '[]' FROM urls`);
  db.close();

  await sitemap('--to', 'sitemap.xml');
  expect(listed('sitemap.xml')).toEqual([`${origin}/sitemap-1.xml`, `${origin}/sitemap-2.xml`]);
  expect(listed('sitemap-1.xml').length + listed('sitemap-2.xml').length).toBe(pages + 1);
  for (const name of readdirSync(out)) expect(statSync(join(out, name)).size).toBeLessThan(50e6);
  expect(await sitemap()).toMatchObject({ code: 2, stdout: '' });
});
