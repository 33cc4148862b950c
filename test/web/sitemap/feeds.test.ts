import { expect, test } from 'vitest';
import { rxcrawl } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { file, links, serve, type Route } from '../../support/server.js';

const rss = (...paths: string[]) =>
  `<?xml version="1.0"?><rss><channel><link>/</link>${paths.map((path) => `<item><link>${path}</link><description><![CDATA[<a href="/feed/ad">Ad</a>]]></description></item>`).join('')}</channel></rss>`;
const STORY = '<p>Tea</p>';

test.each([
  ['application/rss+xml', () => rss('/2030/a')],
  ['text/html', () => rss('/2030/a')],
  [
    'text/xml',
    (origin) =>
      `<rss><channel><item><guid>${origin}/2030/a</guid></item><item><guid isPermaLink="false">${origin}/7</guid></item></channel></rss>`,
  ],
  [
    'text/plain',
    () =>
      '<feed xml:base="/2030/"><entry><link rel="edit" href="/e"/><link href="a"/></entry></feed>',
  ],
  [
    'application/rdf+xml',
    () => '<rdf:RDF><channel><link>/</link></channel><item><link>/2030/a</link></item></rdf:RDF>',
  ],
])('a seed that is a feed stands for its stories: %s', async (type, feed) => {
  const pages: Record<string, Route> = { '/2030/a': STORY };
  const site = await serve(pages);
  pages['/feed/'] = file(type, feed(site.origin));
  await rxcrawl(['crawl', `${site.origin}/feed/`], { cwd: scratch() });
  expect(site.paths()).toEqual(['/feed/', '/2030/a']);
});

test('recrawl finds new stories, and check broken ones, but on the domain only', async () => {
  const other = await serve({ '*': STORY }, '127.0.0.2');
  const pages: Record<string, Route> = {
    '/feed/': file('text/xml', rss('/2030/a')),
    '/2030/a': STORY,
  };
  const site = await serve(pages);
  const [cwd, seed] = [scratch(), `${site.origin}/feed/`];
  await rxcrawl(['crawl', seed], { cwd });
  pages['/feed/'] = file('text/xml', rss('/2031/b', `${other.origin}/c`, '/2030/a'));
  await rxcrawl(['recrawl', '--all'], { cwd });
  expect([site.paths().includes('/2031/b'), other.paths()]).toEqual([true, []]);
  const { code, stdout } = await rxcrawl(['check', seed, '--no-external']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('/2031/b')]);
});

test('a feed that is only linked to widens no scope', async () => {
  const site = await serve({
    '/blog/': links('feed'),
    '/blog/feed': file('text/xml', rss('/2030/a')),
  });
  await rxcrawl(['crawl', `${site.origin}/blog/`], { cwd: scratch() });
  expect(site.paths()).toEqual(['/blog/', '/blog/feed']);
});
