import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLibrary } from '../../src/analysis/library.js';
import { rxcrawl, start } from '../support/cli.js';
import { wideSite } from '../support/folder.js';
import { folderOf, scratch } from '../support/scratch.js';
import { withBrowser } from '../support/served-page.js';
import { links, redirect, reply, serve, type Route } from '../support/server.js';

const open = withBrowser();
const containing = (text: string) => [expect.stringContaining(text)];

async function crawled(routes: Record<string, Route>, ...flags: string[]) {
  const site = await serve(routes);
  const dir = join(scratch(), 'crawl');
  const run = (...args: string[]) => rxcrawl([...args, '--dir', dir]);
  await run('crawl', site.origin, '--retries', '0', '--outage-wait', '0s', ...flags);
  return { dir, run, at: (path: string) => site.origin + path };
}

test('a failed visit shows beside the kept copy, until one goes well', async () => {
  const pages = { '/a': '<p>Alder.</p>', '/b': '<p>Birch.</p>', '/c': '<p>Cedar.</p>' };
  const routes: Record<string, Route> = { '/': links('/a', '/b', '/c'), ...pages };
  const { dir, run, at } = await crawled(routes);
  const { page, shows, sees, viewOf } = await open(dir);
  Object.assign(routes, {
    '/a': reply(500),
    '/b': reply(403),
    '/c': (request) => request.socket.destroy(),
  });
  await run('recrawl', '--all');

  await shows('/broken', 'td.outcome').toEqual(
    ['500', '403', 'reset'].map((what) => `${what} copy kept`),
  );
  await sees('[data-label]').toEqual([at('/'), at('/'), at('/')]);
  await shows('/', '.figure').toContain('Broken 3');
  await page.getByRole('link', { name: '403 1' }).click();
  await sees('td.url').toEqual([at('/b')]);
  await shows(viewOf('/a'), '.facts div').toEqual(
    expect.arrayContaining([expect.stringContaining('Last visit 500'), 'Kept copy 200 OK']),
  );
  await sees('article').toEqual(['Alder.']);
  await shows(viewOf('/c', 'history'), 'main .note').toEqual([
    '0 changes in 1 visit, of which 1 failed.',
  ]);
  await sees('.event').toEqual(containing('reset'));
  expect((await run('status')).stdout).toMatch(/Failing 3 \(403: 1, 500: 1, reset: 1\)/);
  const status = async () => (await run('status', '--format', 'json')).lines()[0];
  expect(await status()).toMatchObject({
    fetched: 4,
    saved: 4,
    failing: { 403: 1, 500: 1, reset: 1 },
  });

  Object.assign(routes, pages);
  await run('recrawl', '--all');
  await shows('/', '.figure').toContain('Broken 0');
  expect((await status())!.failing).toEqual({});
});

test('a folder that is deleted and crawled into again shows the new crawl', async () => {
  const { dir, run, at } = await crawled({ '/': links('/old'), '/old': '<p>Walrus.</p>' });
  const { shows, sees } = await open(dir);
  await shows('/search?q=walrus', 'mark').toEqual(['Walrus']);
  await shows('/', 'h1').toEqual([at('/')]);

  rmSync(dir, { recursive: true, maxRetries: 5 });
  await sees('main .note').toEqual(containing('holds no crawl'));
  const other = await serve({ '/': '<p>Narwhal.</p>' });
  await run('crawl', other.origin);
  await sees('h1').toEqual([`${other.origin}/`]);
  await shows('/search?q=narwhal OR walrus', 'mark').toEqual(['Narwhal']);
});

test('search and duplicates are marked as partial during the analysis, and complete by themselves', async () => {
  const twin = '<p>Two pages that say the very same thing about tea.</p>';
  const routes = { '/': links('/a'), '/a': twin, '/b': twin };
  const { dir, run, at } = await crawled(routes);
  const { shows, sees, viewOf } = await open(dir);

  /** Whoever holds the library's write lock holds up the analysis of a new page. */
  async function duringAnalysisOf(path: string, look: () => Promise<void>) {
    await shows('/search?q=tea', '.notice').toEqual([]);
    const library = openLibrary(dir);
    library.begin();
    await run('crawl', at(path));
    await look().finally(() => library.close());
    await sees('.notice').toEqual([]);
  }
  await duringAnalysisOf('/b', async () => {
    await shows(viewOf('/a', 'duplicates'), '.notice').toEqual(containing('partial'));
    await sees('main .note').toEqual(['No duplicate so far.']);
  });
  await sees('td.url').toEqual([at('/b')]);

  routes['/c'] = '<p>Coffee is another drink.</p>';
  await duringAnalysisOf('/c', () =>
    shows('/search?q=coffee', '.notice').toEqual(containing('partial')),
  );
  await sees('mark').toEqual(['Coffee']);
});

test('a crawl is crawling between slow fetches, stopped when killed, and finished at its end', async () => {
  const site = await serve({ '/': links('/a'), '/a': 'A' });
  const dir = scratch();
  const args = ['crawl', site.origin, '--dir', dir, '--no-robots'];
  const slow = start([...args, '--delay', '10m']);
  await expect.poll(site.paths, { timeout: 20_000 }).toEqual(['/']);
  const { page, shows, sees } = await open(dir);
  const colours = new Set<string>();
  const noteColour = async () =>
    colours.add(await page.evaluate(`getComputedStyle(pulse, '::before').backgroundColor`));

  await shows('/', '#pulse').toEqual(containing('Crawling · 1 fetched · 1 queued'));
  await noteColour();
  slow.child.kill('SIGKILL');
  await sees('#pulse').toEqual(containing('Stopped · 1 fetched · 1 queued'));
  await noteColour();
  expect((await rxcrawl([...args, '--delay', '0s'])).code).toBe(0);
  await sees('#pulse').toEqual(['Finished · 2 fetched']);
  await noteColour();
  expect(colours.size).toBe(3);
});

test('a broken link names the page that holds it, also on a phone, and leaves with the link', async () => {
  const long = `/${'folder-'.repeat(20)}/page`;
  const routes: Record<string, Route> = {
    '/': `${links(long, '/dead')}<img src="/missing.png">`,
    [long]: links('/old'),
    '/old': redirect('/old2', 301),
    '/old2': redirect('/end', 301),
  };
  const { dir, run, at } = await crawled(routes);
  const { page, shows, sees, viewOf } = await open(dir, { width: 360, height: 740 });
  await shows('/broken', '[data-label]').toEqual([at('/'), `${at(long)} by way of ${at('/old')}`]);
  await sees('.untested li').toEqual(containing('--assets'));
  for (const link of await page.locator('tbody tr:last-child a').all()) {
    const { x, y, width, height } = (await link.boundingBox())!;
    expect(x >= 0 && x + width <= 360 && y + height <= 740).toBe(true);
  }
  await shows(viewOf('/end', 'in'), 'td.url > a').toEqual([long, '/old', '/old2'].map(at));

  routes[long] = '<p>Mended.</p>';
  await run('recrawl', '--all');
  await shows('/broken', 'td [data-row]').toEqual([at('/dead')]);
  await page.getByRole('link', { name: '1 broken URL' }).click();
  await sees('td.url').toEqual([at('/end')]);
  await shows('/', '.figure').toContain('Broken 1');

  await run('crawl', '--assets');
  await shows('/broken', 'td [data-row]').toEqual([at('/dead'), at('/missing.png')]);
  await sees('.untested').toEqual([]);
});

test('a link that a forwarding page sends to a dead URL is shown with the page that holds it', async () => {
  const { dir, at } = await crawled({
    '/': '<p>Read about <a href="/stub">the moved page</a> here.</p>',
    '/stub': '<meta http-equiv="refresh" content="0; url=/end">',
  });
  const { page, shows } = await open(dir, { width: 360, height: 740 });
  await shows('/broken', '[data-label] > div').toContain(`${at('/')} by way of ${at('/stub')}`);
  await shows('/page?id=1', 'article .broken').toEqual(['the moved page']);
  expect(await page.$eval('header nav', (nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);
});

test('bytes agree with status, and a page that is gone or was never fetched says so', async () => {
  const routes: Record<string, Route> = {
    '/': links('/yew', '/large-error', '/outside'),
    '/yew': '<title>Yew</title><p>Yews live long.</p>',
    '/large-error': reply(404, 'x'.repeat(50_000)),
  };
  const { dir, run } = await crawled(routes, '--exclude', 'outside');
  const { shows, sees, viewOf } = await open(dir);
  const [, bytes] = /saved, (.+?),/.exec((await run('status')).stdout)!;
  await shows('/', '.figure').toContain(`Saved ${bytes}`);

  routes['/yew'] = reply(410, '{}', { 'content-type': 'application/json' });
  await run('recrawl', '--all');
  await shows(viewOf('/yew'), '.notice').toEqual(containing('This page is gone (410)'));
  await sees('article').toEqual(['Yews live long.']);
  await shows('/search?q=long', '.hits h2').toEqual([]);
  await shows(viewOf('/yew'), 'h1').toEqual(['Yew']);
  await shows(viewOf('/yew', 'source'), 'pre').toEqual(containing('<p>Yews live long.</p>'));
  for (const tab of ['text', 'source', 'headers', 'out', 'history'])
    await shows(viewOf('/outside', tab), 'main .note').toEqual([
      expect.stringMatching(/never (been )?fetched/),
    ]);
});

test('every bar leads to just its rows, and lists have a total and a way back', async () => {
  const outside = Array.from({ length: 7 }, (_, at) => `/private/${at}`);
  const { dir, run, at } = await crawled(
    {
      ...wideSite(230),
      '/': wideSite(230)['/'] + links('/café', '/gone', '/shut', ...outside),
      '/caf%C3%A9': '<p>Espresso and milk.</p>',
      '/shut': reply(403),
    },
    '--exclude',
    'private',
  );
  const examples = [
    '{"label":"drinks","text":"espresso milk"}',
    '{"label":"birds","text":"wren heron"}',
  ];
  const model = join(dir, 'model.json');
  await rxcrawl([
    'train',
    folderOf({ 'a.jsonl': examples.join('\n') }) + '/a.jsonl',
    '--model',
    model,
  ]);
  await run('classify', '--model', model);
  const { page, shows, sees } = await open(dir);

  await shows('/', '.bars a').toEqual(
    expect.arrayContaining(['Depth 1 233', expect.stringMatching(/^drinks/)]),
  );
  const bars = await page.$$eval('.bars a', (all) =>
    all.map((bar) => [bar.getAttribute('href'), bar.querySelector('b').textContent]),
  );
  const columns = await page.$$eval('.rate a', (all) => all.map((bar) => bar.getAttribute('href')));
  for (const [link, value] of bars)
    await shows(link, 'main .note').toEqual([expect.stringMatching(`^${value} URLs?\\.`)]);
  let fetched = 0;
  for (const link of columns)
    fetched += await page.goto(link).then(async () => parseInt(await page.innerText('main .note')));
  expect(fetched).toBe(234);

  await shows('/urls?outcome=4XX', 'td.url').toEqual(['/gone', '/shut'].map(at));
  await shows('/urls?outcome=skipped', 'td.url').toEqual(outside.map(at));
  for (const text of ['café', 'CAFÉ', 'cafe\u0301', 'caf%C3'])
    await shows(`/urls?text=${encodeURIComponent(text)}`, 'td.url').toEqual([at('/caf%C3%A9')]);

  for (const list of ['/urls?sort=-depth', '/page?id=1&tab=out']) {
    await page.goto(list);
    const firsts: string[] = [];
    const turn = async (name: string) => {
      firsts.push(await page.locator('td.url').first().innerText());
      await page.getByRole('link', { name }).click();
      await page.waitForLoadState();
    };
    for (const name of ['Next', 'Next', 'Previous', 'Previous', 'Next']) await turn(`${name} page`);
    expect(new Set(firsts).size).toBe(3);
    expect(firsts).toEqual(firsts.toReversed());
  }
  await sees('.pager span').toEqual(['101–200 of 240']);
});

test('the broken links follow redirects that come and go, and an error that changes', async () => {
  const routes: Record<string, Route> = {
    '/': links('/a', '/b', '/c'),
    '/a': '<p>Alder.</p>',
    '/b': '<p>Birch.</p>',
  };
  const { dir, run, at } = await crawled(routes);
  const { shows, viewOf } = await open(dir);
  routes['/b'] = redirect('/b-end');
  await run('recrawl', '--all');
  await shows('/broken', 'td [data-row]').toEqual([at('/c'), at('/b-end')]);

  Object.assign(routes, { '/a': redirect('/a-end'), '/b': '<p>Birch.</p>', '/c': reply(500) });
  await run('recrawl', '--all');
  await shows('/broken', 'tbody tr').toEqual([
    `500 ${at('/c')} ${at('/')}`,
    `404 ${at('/a-end')} ${at('/')} by way of ${at('/a')}`,
  ]);
  await shows(viewOf('/c'), '.facts div').toContain('Status 500');
  expect((await run('status', '--format', 'json')).lines()[0]!.statuses).toMatchObject({ 500: 1 });
  expect((await run('audit')).stdout).toMatch(/\/c\s+answers 500/);
});

test('a link that is no URL is broken, and one that hands over to an app is not', async () => {
  const routes = { '/': links('http://[bad', '/app'), '/app': redirect('mailto:tea@site.test') };
  const { dir, at } = await crawled(routes);
  const { shows } = await open(dir);
  await shows('/broken', 'tbody tr').toEqual([`invalid-url http://[bad ${at('/')}`]);
});

test("a page's duplicates are all those that it shares a group with", async () => {
  const text = (from: number) =>
    `<p>${Array.from({ length: 200 }, (_, at) => `word${from + at}`).join(' ')}</p>`;
  const routes = { '/': links('/a', '/b', '/c'), '/a': text(0), '/b': text(14), '/c': text(28) };
  const { dir, run, at } = await crawled(routes);
  const groups = (await run('duplicates', '--format', 'jsonl')).lines().map(({ urls }) => urls);
  expect(groups).toEqual([['/a', '/b'].map(at), ['/b', '/c'].map(at)]);
  const { shows, viewOf } = await open(dir);
  await shows(viewOf('/b', 'duplicates'), 'td.url').toEqual(['/a', '/c'].map(at));
  await shows(viewOf('/c', 'duplicates'), 'td.url').toEqual([at('/b')]);
});

test('a filter ignores letter case in any script, fits its list after Back, and new rows are offered', async () => {
  const { dir, run, at } = await crawled({ '/': links('/Москва', '/Рим'), '*': '<p>A city.</p>' });
  const { page, shows, sees } = await open(dir);
  await shows('/urls?text=москва', 'td.url').toEqual([at(encodeURI('/Москва'))]);
  await page.fill('[name=text]', 'рИМ');
  await page.keyboard.press('Enter');
  await sees('td.url').toEqual([at(encodeURI('/Рим'))]);
  await page.goBack();
  await expect.poll(() => page.inputValue('[name=text]')).toBe('москва');

  await shows('/urls', 'td.url').toHaveLength(3);
  await page.waitForResponse('**/pulse');
  expect(await page.isVisible('#newer')).toBe(false);
  await run('crawl', at('/new'));
  await sees('#newer:visible').toEqual(containing('new rows'));
  await sees('td.url').toHaveLength(3);
  await page.click('#newer button');
  await sees('td.url').toHaveLength(4);
});

test('an audit shows all the pages of a finding, and says that a rule was not run', async () => {
  const paths = ['/1', '/2', '/3', '/4', '/5', '/6'];
  const { dir, at } = await crawled({ '/': links(...paths), '*': '<title>Same</title>' });
  const { page, shows, sees } = await open(dir);
  await shows('/audit?rule=duplicate-title', 'summary').toEqual(['and 2 more']);
  await page.click('summary');
  await sees('td a:visible').toEqual(paths.map(at));
  await shows('/audit?rule=orphan', 'main .note').toEqual(containing('not run'));
  await sees('.untested li').toEqual(containing('--sitemap'));
});
