import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Audit } from '../../src/audit/audit.js';
import { RULES } from '../../src/audit/rules.js';
import { Site } from '../../src/audit/site.js';
import { withFolder } from '../../src/store/folder.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, type Route } from '../support/server.js';
import { serveTls } from '../support/tls-server.js';

const prose = (topic: string) => Array.from({ length: 40 }, (_, at) => `${topic}${at}`).join(' ');

function page(
  name: string,
  {
    title = name,
    description = name,
    h1 = `<h1>${name}</h1>`,
    head = '',
    body = '',
    text = prose(name),
  } = {},
) {
  return `<title>${title}</title><meta name=description content="${description}">${head}<main>${h1}<p>${text}</p>${body}</main>`;
}

const NOINDEX = '<meta name=robots content=noindex>';
const canonical = (href: string) => `<link rel=canonical href="${href}">`;
const alternate = (href: string) => `<link rel=alternate hreflang=de href="${href}">`;

/** A site with one fault for each rule, or its clean twin. */
function routes(isFaulty: boolean, origin: string): Record<string, Route> {
  const pick = <T>(faulty: T, clean: T) => (isFaulty ? faulty : clean);
  const linked: Record<string, Route> = {
    '/dead': pick<Route>(reply(404), page('dead')),
    '/hop': redirect(pick('/hop2', '/plain')),
    '/plain': page('plain', {
      body: '<img src=/cup.png alt=""><a href="https://127.0.0.2:1/">Unknown</a><svg><title>Cup</title></svg>',
    }),
    '/untitled': page('untitled', { title: pick('', 'Titled') }),
    '/title': page('title', { title: pick('plain', 'Own') }),
    '/undescribed': page('undescribed', { description: pick('', 'Described') }),
    '/description': page('description', { description: pick('plain', 'Own') }),
    '/h1': page('h1', { h1: pick('', '<h1>Here</h1>') }),
    '/alt': page('alt', { body: `<img src=/cup.png ${pick('', 'alt=Cup')}>` }),
    '/copy': page('copy', { text: prose(pick('twin', 'copy')) }),
    '/twin': page('twin'),
    '/hidden': page('plain', { head: NOINDEX }),
    '/print': page('plain', { head: canonical('/plain') }),
    '/canonical': page('canonical', { head: canonical(pick('/hidden', '/canonical')) }),
    '/en': page('en', { head: alternate('/de') + alternate('/en') }),
    '/de': page('de', { head: pick('', alternate('/en')) }),
    '/mixed': page('mixed', {
      body: `<script src="${pick('http', 'https')}://127.0.0.2:1/a.js"></script>`,
    }),
    '/json': page('json', {
      head: `<script type=application/ld+json>{"a": 1${pick(',', '')}}</script>`,
    }),
    '/1': page('first', { body: links('/2', pick('/', '/5')) }),
    '/slow': (request, response) =>
      setTimeout(() => reply(200, page('slow'))(request, response), pick(2100, 0)),
    '/large': page('large', { body: `<!--${' '.repeat(pick(2 ** 20, 0))}-->` }),
    '/shut': page('shut'),
    '/muted': page('muted', { head: pick(NOINDEX, '') }),
  };
  const listed = ['/', '/orphan', pick('/print', '/plain')];
  return {
    ...linked,
    '/': page('home', { body: links(...Object.keys(linked), ...pick([], ['/orphan', '/lost'])) }),
    '/robots.txt': file('text/plain', pick('User-agent: *\nDisallow: /shut', '')),
    '/hop2': redirect('/plain'),
    '/orphan': page('orphan', { body: links('/orphan') }),
    '/lost': page('lost'),
    ...Object.fromEntries(
      [2, 3, 4, 5].map((at) => [
        `/${at}`,
        page(`step${at}x`, { body: links(at < 5 ? `/${at + 1}` : '/') }),
      ]),
    ),
    '/cup.png': file('image/png', 'cup'),
    '/sitemap.xml': file(
      'application/xml',
      `<urlset>${listed.map((path) => `<url><loc>${origin}${path}</loc></url>`).join('')}</urlset>`,
    ),
  };
}

async function crawled(isFaulty: boolean, ...flags: string[]) {
  const { origin } = await serveTls((request, response) => {
    const route = routes(isFaulty, origin)[request.url ?? ''] ?? reply(404);
    (typeof route === 'string' ? reply(200, route) : route)(request, response);
  });
  const dir = scratch();
  await rxcrawl(['crawl', origin, '-o', dir, '--insecure', ...flags]);
  return { dir, audit: (...args: string[]) => rxcrawl(['audit', '-o', dir, ...args]) };
}

test('each planted fault is found once, and the clean twin has none', async () => {
  const [faulty, clean] = await Promise.all(
    [true, false].map((isFaulty) => crawled(isFaulty, '--sitemap', '--assets')),
  );
  const ran = await faulty.audit('--against', clean.dir, '--format', 'jsonl');
  const found = ran
    .lines()
    .map(({ rule, url }) => `${String(rule)} ${new URL(String(url)).pathname}`);
  expect(found.toSorted()).toEqual([
    'bad-canonical /canonical',
    'broken-link /dead',
    'deep-page /5',
    'duplicate-content /copy',
    'duplicate-description /plain',
    'duplicate-title /plain',
    'hreflang-no-return /en',
    'invalid-json-ld /json',
    'large-page /large',
    'lost-page /dead',
    'lost-page /lost',
    'missing-alt /alt',
    'missing-description /undescribed',
    'missing-h1 /h1',
    'missing-title /untitled',
    'mixed-content /mixed',
    'newly-disallowed /shut',
    'newly-noindex /muted',
    'orphan /orphan',
    'redirect-chain /hop',
    'sitemap-unindexable /print',
    'slow-page /slow',
  ]);
  expect(new Set(ran.lines().map(({ rule }) => rule))).toEqual(new Set(Object.keys(RULES)));
  expect(ran.code).toBe(1);
  expect((await faulty.audit('--fail-on', 'never', '--ignore', 'orphan')).stdout).toMatch(
    /^error (?!.*orphan).*\nwarning /s,
  );

  const twin = await clean.audit(
    '--against',
    clean.dir,
    '--fail-on',
    'warning',
    '--format',
    'json',
  );
  expect([twin.code, JSON.parse(twin.stdout)]).toMatchObject([0, { findings: [], notRun: [] }]);
});

test('the report names the flags that other rules need', async () => {
  const { stdout } = await (await crawled(false, '--no-save')).audit();
  for (const flag of ['--no-save', '--sitemap', '--assets', '--against'])
    expect(stdout).toContain(flag);
  expect(stdout).toContain('0 errors, 0 warnings');
});

/** Serves `pages`, which the test may change between crawls. */
async function siteOf(pages: Record<string, Route>) {
  const { origin } = await serveTls((request, response) => {
    const route = pages[request.url ?? ''] ?? reply(404);
    (typeof route === 'string' ? reply(200, route) : route)(request, response);
  });
  async function crawl(...flags: string[]) {
    const dir = scratch();
    await rxcrawl([
      'crawl',
      origin,
      '-o',
      dir,
      '--insecure',
      '--assets',
      '--retries',
      '0',
      ...flags,
    ]);
    return dir;
  }
  async function audit(dir: string, ...flags: string[]) {
    const { stdout } = await rxcrawl(['audit', '-o', dir, '--format', 'json', ...flags]);
    const { findings, notRun } = JSON.parse(stdout) as Audit;
    return {
      found: findings.map(({ rule, url }) => `${rule} ${new URL(url).pathname}`),
      unseenBy: (name: string) =>
        notRun.filter(({ rule }) => rule === name).map(({ reason }) => reason),
    };
  }
  return { crawl, audit };
}

test('frames, counting pixels, upgraded requests and regional versions raise no alarm', async () => {
  const regional = page('shop', { head: alternate('/us') + alternate('/uk') });
  const site = await siteOf({
    '/': page('home', {
      head: '<meta http-equiv=Content-Security-Policy content=upgrade-insecure-requests>',
      body: `${links('/us', '/uk')}<iframe src=/widget></iframe><img src=http://127.0.0.2:1/ width=1 height=1>`,
    }),
    '/widget': '<p>Tea',
    '/us': regional,
    '/uk': regional,
  });
  const { found, unseenBy } = await site.audit(await site.crawl());
  expect([found, unseenBy('broken-link')]).toEqual([[], []]);
});

test('what the crawl could not see is said to be unknown', async () => {
  const pages: Record<string, Route> = {
    '/': page('home', { body: links('/hub', '/alias') }),
    '/alias': page('alias', { head: canonical('/unlinked') }),
    '/hub': page('hub', { body: links('/child') }),
    '/child': page('child', { body: links('/grandchild') }),
    '/grandchild': page('grandchild'),
  };
  const site = await siteOf(pages);
  const before = await site.crawl('--keep', 'alias|hub|child');
  pages['/hub'] = reply(500, NOINDEX);
  expect((await site.audit(await site.crawl(), '--against', before)).found).toEqual([
    'broken-link /hub',
  ]);

  await rxcrawl(['recrawl', '-o', before, '--all', '--insecure']);
  const { found, unseenBy } = await site.audit(before);
  expect(found).toEqual([]);
  expect(unseenBy('broken-link')).toEqual([expect.stringContaining('/hub (500)')]);
  expect(unseenBy('bad-canonical')).toEqual([
    expect.stringContaining('1 page with no readable copy'),
    expect.stringContaining('/unlinked'),
  ]);
});

test('a relaunch that hides pages from a search engine is an error, however it is done', async () => {
  const names = ['meta', 'second', 'header', 'other', 'shut'];
  const pages: Record<string, Route> = {
    '/': page('home', { body: links(...names.map((name) => `/${name}`)) }),
    ...Object.fromEntries(names.map((name) => [`/${name}`, page(name)])),
  };
  const site = await siteOf(pages);
  const before = await site.crawl();
  Object.assign(pages, {
    '/meta': page('meta', { head: '<meta name=Googlebot content=noindex>' }),
    '/second': page('second', { head: `<meta name=robots content=follow>${NOINDEX}` }),
    '/header': reply(200, page('header'), { 'x-robots-tag': 'googlebot: none' }),
    '/other': page('other', { head: '<meta name=otherbot content=noindex>' }),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /shut'),
  });
  expect((await site.audit(await site.crawl(), '--against', before)).found).toEqual([
    'newly-noindex /meta',
    'newly-noindex /second',
    'newly-noindex /header',
    'newly-disallowed /shut',
  ]);
  pages['/robots.txt'] = file('text/plain', 'User-agent: *\nDisallow: /');
  expect((await site.audit(await site.crawl(), '--against', before)).found).toEqual([
    'newly-disallowed /',
  ]);
});

test('a link that is always reset, or is no URL, is broken, also as an annotation', async () => {
  const site = await siteOf({
    '/': page('home', { body: links('/reset', 'http://[bad', '/app') }),
    '/reset': (request) => request.socket.destroy(),
    '/app': redirect('mailto:tea@site.test'),
  });
  const dir = await site.crawl('--outage-wait', '0s');
  const report = (format: string) => rxcrawl(['audit', '-o', dir, '--format', format]);
  const github = await report('github');
  expect(github.code).toBe(1);
  expect(github.stdout.match(/^::(error|warning).*/gm)).toEqual([
    expect.stringMatching(/^::error title=broken-link::https:.*\/reset fails/),
    expect.stringContaining('::error title=broken-link::http://[bad is no valid URL'),
  ]);
  const [{ results, invocations }] = JSON.parse((await report('sarif')).stdout).runs;
  expect(results[1].locations[0].physicalLocation.artifactLocation.uri).toBe('http%3A//%5Bbad');
  expect(JSON.stringify(invocations)).toContain('--sitemap');
});

test('pages that only a sitemap led to are not lost to a crawl that read none', async () => {
  const pages: Record<string, Route> = {
    '/': page('home', { body: links('/dropped') }),
    '/dropped': page('dropped'),
    '/orphan': page('orphan', { body: links('/child') }),
    '/child': page('child'),
    '/sitemap.xml': (request, response) =>
      file(
        'application/xml',
        `<urlset><url><loc>https://${request.headers.host}/orphan</loc></url></urlset>`,
      )(request, response),
  };
  const site = await siteOf(pages);
  const before = await site.crawl('--sitemap');
  pages['/'] = page('home');
  const { found, unseenBy } = await site.audit(await site.crawl(), '--against', before);
  expect(found).toEqual(['lost-page /dropped']);
  expect(unseenBy('lost-page')).toEqual([expect.stringMatching(/2 pages.*--sitemap/)]);
});

test('copies of a page that is not indexable are duplicates only if they are near each other', async () => {
  const words = (from: number) => Array.from({ length: 200 }, (_, at) => `w${from + at}`).join(' ');
  const from = (name: string, start: number, head = '') =>
    page(name, { h1: '<h1>Tea</h1>', text: words(start), head });
  const site = await siteOf({
    '/': page('home', { body: links('/a', '/early', '/late', '/later') }),
    '/a': from('a', 20, '<meta name=googlebot content=noindex>'),
    '/early': from('early', 4),
    '/late': from('late', 36),
    '/later': from('later', 50),
  });
  expect((await site.audit(await site.crawl())).found).toEqual(['duplicate-content /late']);
});

test('a page whose new file is lost is not judged by its earlier version', async () => {
  const pages = {
    '/': page('home', { body: links('/tea.html') }),
    '/tea.html': page('tea', { h1: '' }),
  };
  const site = await siteOf(pages);
  const dir = await site.crawl();
  expect((await site.audit(dir)).found).toEqual(['missing-h1 /tea.html']);
  pages['/tea.html'] = page('tea');
  await rxcrawl(['recrawl', '-o', dir, '--all', '--insecure']);
  const files = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  rmSync(
    join(
      dir,
      files.find((name) => name.endsWith('tea.html'))!,
    ),
  );
  expect((await site.audit(dir)).found).toEqual([]);
});

test('damage to the library is passed on, and a second reading counts each frame once', async () => {
  const served = await siteOf({
    '/': page('home', { body: '<iframe src=/part></iframe>' }),
    '/part': page('part'),
  });
  const dir = await served.crawl();
  await withFolder(dir, async (db) => {
    const site = new Site(dir, db);
    const warn = (message: string) => expect.fail(message);
    await site.read(warn);
    // crawl.db has no table of documents, so it stands in for a library that cannot be read.
    await expect(site.read(() => {}, db)).rejects.toThrow(/documents/);
    await site.read(warn);
    expect(site.pages.map(({ framerCount }) => framerCount)).toEqual([0, 1]);
  });
});
