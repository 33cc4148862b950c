import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { withBrowser } from '../support/served-page.js';
import { file, links, redirect, serve } from '../support/server.js';

const open = withBrowser();
const filler = (word: string, count: number) =>
  `<p>${`${word} fills this line with words. `.repeat(10)}</p>`.repeat(count);

test('a page is read with its structure, links stay in the crawl, and nothing of it runs or loads', async () => {
  const outside = await serve({}, '127.0.0.2');
  const site = await serve({
    '/': `<main><h1>Kilns</h1>
      <p>Fire to 10<sup>3</sup> degrees, see <a href="/moved#cones">cones</a>, <a href="/gone">ash</a>,
        <a href="${outside.origin}/">a maker</a> and <a href="javascript:window.ran=true">a trick</a>.
        &lt;img src=x onerror="window.ran=true"&gt;</p>
      <h2 id='a"onclick="window.ran=true'>Loading</h2><pre><code>if (a &lt; b)\n  fire();</code></pre>
      <table><tr><th>Cone</th><th>Heat</th></tr><tr><td>6</td><td>1222</td></tr></table>
      <p>Two views: <img src="${outside.origin}/far.png" alt="Far" onerror="window.ran=true"> <img src="/near.svg" alt="Near"></p>
      <script>window.ran = true</script></main>`,
    '/moved': redirect('/heat', 301),
    '/heat': `<main><h1>Heat</h1>${filler('Clay', 30)}<h2 id="cones">Cones</h2>${filler('Slip', 30)}</main>`,
    '/near.svg': file(
      'image/svg+xml',
      `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>window.ran = true</script><image href="${outside.origin}/in.png"/></svg>`,
    ),
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir, '--assets', '--exclude', '127.0.0.2']);
  const { page, shows, sees } = await open(dir);

  await shows('/page?id=1', 'article :is(h2, sup, th, td)').toEqual([
    'Kilns',
    '3',
    'Loading',
    'Cone',
    'Heat',
    '6',
    '1222',
  ]);
  expect(await page.textContent('article pre')).toBe('if (a < b)\n  fire();');
  await sees('article .broken').toEqual(['ash']);
  await sees('article .outside').toEqual(['a maker']);
  await sees('article .picture').toEqual(['Far']);
  expect(await page.innerText('article')).toContain('<img src=x');
  expect(
    await page.locator('article :is(script, [onclick], [onerror], [href^=javascript])').count(),
  ).toBe(0);
  const image = (await page.getAttribute('article img', 'src'))!;
  await expect.poll(() => page.$eval('article img', (shown) => shown.naturalWidth)).toBe(9);
  expect(await page.evaluate('window.ran')).toBeUndefined();

  await page.getByRole('link', { name: 'cones' }).click();
  await sees(':target h2').toEqual(['Cones']);
  await page.goto(image);
  expect(await page.evaluate('window.ran')).toBeUndefined();
  expect(outside.requests).toEqual([]);
});

test('a search hit opens at its section with the match marked, even far into a long page', async () => {
  const site = await serve({
    '/': `<main><h1 id="top">Glazes</h1>${filler('Clay', 1100)}<h2>Celadon</h2>${filler('Slip', 20)}
      <p>Crazing comes from cooling.</p></main>`,
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const { page, shows, sees } = await open(dir);
  await shows('/search?q=crazed', '.hits .section').toEqual(['Celadon']);
  await page.click('.hits h2 a');
  await sees(':target :is(h2, mark)').toEqual(['Celadon', 'Crazing']);
  await expect.poll(async () => (await page.locator('mark').boundingBox())!.y).toBeLessThan(720);

  await page.getByRole('link', { name: 'Previous page' }).click();
  await sees('article h2').toEqual(['Glazes']);
});

test('one long section is shown in parts, and a hit opens the part with its match', async () => {
  const lines = 'The kiln is loaded and fired once more.\n'.repeat(10_000);
  const site = await serve({ '/': file('text/plain', `${lines}Crazing comes from cooling.`) });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const { page, shows, sees } = await open(dir);
  await shows('/search?q=crazing', 'mark').toEqual(['Crazing']);
  await page.click('.hits h2 a');
  await sees('.pager span').toEqual(['Part 2 of 2']);
  await sees(':target mark').toEqual(['Crazing']);
});

test('an anchor leads to its section, whatever it is called and wherever in the section it is', async () => {
  const site = await serve({
    '/': `<main><h1>Body</h1><p>See the <a href="#main">artery</a> and the <a href="#rate">rate</a>.</p>
      ${filler('Clay', 3)}<h2 id="main">Artery</h2>${filler('Slip', 3)}
      <h2 id="pulse">Pulse</h2>${filler('Ash', 3)}<p id="rate">Sixty a minute.</p></main>`,
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const { page, shows, sees } = await open(dir);
  await shows('/page?id=1', '#pulse').toEqual([expect.stringContaining('Finished')]);
  await page.getByRole('link', { name: 'artery' }).click();
  await sees(':target h2').toEqual(['Artery']);
  await page.getByRole('link', { name: 'rate' }).click();
  await sees(':target h2').toEqual(['Pulse']);
});

test('a Markdown file keeps its relative links, references and footnotes, and its open tags end', async () => {
  const site = await serve({
    '/': links('/notes.md', '/kiln'),
    '/kiln': '<p>Hot.</p>',
    '/notes.md': file(
      'text/markdown',
      '# Notes\n\n[One](kiln), [two][k], <del>three[^a]\n\n## More\n\nFour</del>\n\n[k]: /kiln\n[^a]: Five.\n',
    ),
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const { shows, sees, viewOf } = await open(dir);
  await shows(viewOf('/notes.md'), 'article a[href^="/page"]').toEqual(['One', 'two']);
  await sees('del').toEqual(['threea']);
  await sees('aside').toEqual(['a Five.']);
});

test('a title or heading of any length is cut short, and its hit still opens', async () => {
  const site = await serve({
    '/': `<title>${'Long '.repeat(5000)}</title><main><h1>Top</h1>${filler('Clay', 3)}
      <h2>${'Wide '.repeat(5000)}</h2><p>Crazing comes from cooling.</p></main>`,
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const { page, shows, sees } = await open(dir);
  const short = expect.stringMatching(/^.{299}…$/);
  await shows('/search?q=crazing', '.hits :is(h2, .section)').toEqual([short, short]);
  await page.click('.hits h2 a');
  await sees(':target mark').toEqual(['Crazing']);
  await sees('h1').toEqual([short]);
});

test('findings are shown by rule and on each page, and records as a table and as CSV', async () => {
  const item = (name: string, price: string) =>
    `<div class=item><b>${name}</b><i>${price}</i></div>`;
  const site = await serve({
    '/': `<title>Shop</title><h1>Shop</h1>${links('/tea', '/gone')}${item('Théière', '-5')}`,
    '/tea': `<h1>Tea</h1>${item('=cmd()', '7')}${item('&lt;u&gt;茶', '')}`,
  });
  const dir = scratch();
  await rxcrawl([
    'crawl',
    site.origin,
    '--dir',
    dir,
    '--each',
    '.item',
    '--select',
    'name=b',
    '--select',
    'price=i',
  ]);
  const { page, shows, sees, viewOf } = await open(dir);

  await page.goto('/audit');
  await sees('.bars a').toEqual(['broken-link 1', 'missing-title 1', 'missing-description 2']);
  await page.getByRole('link', { name: 'missing-title 1' }).click();
  await sees('td [data-row]').toEqual([`${site.origin}/tea`]);
  await page.click('td [data-row]');
  await sees('td .badge').toEqual(['missing-title', 'missing-description']);
  await shows(viewOf('/', 'audit'), 'td .badge').toEqual(['broken-link', 'missing-description']);

  await shows('/records', 'tr > :not(:first-child)').toEqual([
    'name',
    'price',
    'Théière',
    '-5',
    '=cmd()',
    '7',
    '<u>茶',
    '',
  ]);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('[download]')]);
  const exported = join(scratch(), 'records.csv');
  await rxcrawl(['export', '--records', '--format', 'csv', '--to', exported, '--dir', dir]);
  const downloaded = join(scratch(), 'downloaded.csv');
  await download.saveAs(downloaded);
  expect(readFileSync(downloaded, 'utf8')).toBe(readFileSync(exported, 'utf8'));
});

async function opened(routes: Parameters<typeof serve>[0]) {
  const site = await serve(routes);
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const served = await open(dir);
  const { page, shows } = served;
  return {
    ...served,
    openHit: async (words: string) => {
      await shows(`/search?q=${encodeURIComponent(words)}`, '.hits h2').toHaveLength(1);
      await page.click('.hits h2 a');
    },
    /** Whether the middle of the last such element is what a user sees at its place. */
    showsOnScreen: (selector: string) =>
      expect
        .poll(
          () =>
            page
              .locator(selector)
              .last()
              .evaluate((element) => {
                const { x, y, width, height } = element.getBoundingClientRect();
                return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
              }),
          { timeout: 10_000 },
        )
        .toBe(true),
  };
}

test('what search matched is marked, across code and links and in another form of the word', async () => {
  const { openHit, sees } = await opened({
    '/': `<main><h1>Types</h1><p>Call the <code>fire</code> method <a href="/">of a <b>kiln</b></a> once.
      Compilers infer the rest.</p></main>`,
  });
  await openHit('"the fire method of a kiln"');
  await sees('article mark').toEqual(['the', 'fire', 'method', 'of a', 'kiln']);
  await openHit('inference');
  await sees('article mark').toEqual(['infer']);
  await openHit('compilres');
  await sees('article mark').toEqual(['Compilers']);
});

test('a hit or a footnote opens at its place', async () => {
  const many = (line: (at: number) => string) =>
    Array.from({ length: 200 }, (_, at) => line(at)).join('\n');
  const { page, openHit, showsOnScreen, viewOf } = await opened({
    '/': `<main><h1>Kilns</h1><p>It is hot<sup><a href="#fn1">1</a></sup>, say the ${links('/notes.md')}.</p>
      <h2>Cones</h2><table><tr><th>Name<th>Colour${many((at) => `<tr><td>Cone ${at}<td>red`)}<tr><td>Cone last<td>umber</table>
      <h2>Code</h2><pre>${many((at) => `fire(${at});`)}\n${'wait(); '.repeat(60)}quench();</pre>
      <h2>Example</h2>${filler('Clay', 10)}<h2>Example</h2><p>Crazing comes from cooling.</p>
      ${filler('Slip', 20)}<ol class=footnotes><li id=fn1>Measured by <em>pyrometer</em>.</ol></main>`,
    '/notes.md': file('text/markdown', `One[^é]\n\n${many((at) => `Line ${at}\n`)}\n[^é]: Two.`),
  });
  for (const words of ['cone umber', 'quench', 'crazing']) {
    await openHit(words);
    await showsOnScreen('article mark');
  }
  await page.goto('/page?id=1');
  await page.click('article sup a');
  await showsOnScreen('article li:has(#spot) em');
  await page.goto(viewOf('/notes.md'));
  await page.click('article sup a');
  await showsOnScreen('aside:target');
});

test('code runs from left to right in a page that does not', async () => {
  const { page, shows } = await opened({
    '/': '<main><h1>مرحبا</h1><p>استدع الدالة <code>fire();</code> مرة واحدة.</p><pre>if (a) fire();</pre></main>',
  });
  await shows('/page?id=1', 'article code').toHaveLength(2);
  const directions = await page.$$eval('article :is(p, code, pre)', (all) =>
    all.map((element) => getComputedStyle(element).direction),
  );
  expect(directions).toEqual(['rtl', 'ltr', 'ltr', 'ltr']);
});
