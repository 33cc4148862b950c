import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { CheckReport } from '../../src/check/report/report.js';
import { sharedBrowser } from '../support/shared.js';
import {
  link,
  NOT_FOUND,
  render,
  reportOf,
  reportWith,
  SAMPLE,
  SITE,
} from '../support/check-report.js';
import { scratch } from '../support/scratch.js';

let browser: Browser;
beforeAll(async () => {
  browser = await sharedBrowser();
});
afterAll(() => browser.close());

async function newPage() {
  const page = await browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  return page;
}

/** `trouble` gathers errors, breaches of the content policy, and requests for anything else. */
async function open(report: CheckReport) {
  const file = pathToFileURL(join(scratch(), 'report.html'));
  writeFileSync(file, render('html', report));
  const page = await newPage();
  const trouble: string[] = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('request', (request) => request.url() !== file.href && trouble.push(request.url()));
  await page.goto(file.href);
  return { page, trouble };
}

const column = (page: Page, n: number) => page.locator(`td:nth-child(${n})`).allTextContents();
const press = (page: Page, name: string) => page.getByRole('button', { name }).press('Enter');

test('shows problems first and a chart, and asks for nothing else', async () => {
  const { page, trouble } = await open(SAMPLE);
  expect(await page.locator('h1').textContent()).toBe('Incomplete: 2 new broken links so far');
  expect((await column(page, 1)).join(' ')).toBe('broken broken known blocked warning skipped ok');
  expect(await page.locator('#chart li').allTextContents()).toEqual([
    '404  3',
    '200  2',
    '403  1',
    'skipped  1',
  ]);
  expect(trouble).toEqual([]);
});

test('sorts, filters and expands by keyboard', async () => {
  const { page } = await open(SAMPLE);
  await press(page, 'Size');
  expect((await column(page, 5)).slice(0, 2)).toEqual(['900 B', '2.0 KB']);
  await press(page, 'Size');
  const sizes = await column(page, 5);
  expect([sizes[0], sizes.at(-1)]).toEqual(['9.8 KB', '']);

  await press(page, '2 broken');
  expect(await column(page, 2)).toEqual(['404', '404']);
  await page.getByRole('searchbox').pressSequentially('GUIDE 404');
  expect(await column(page, 3)).toEqual([`${SITE}/gone404 Not Found`]);
  await page.locator('summary').press('Enter');
  await expect
    .poll(() => page.locator('.place').allTextContents())
    .toEqual([`${SITE}/aline 120: “Guide”`, `${SITE}/bline 3`]);

  await page.getByRole('searchbox').fill('nowhere');
  expect(await page.getByRole('status').textContent()).toBe('No links match');
});

test('keeps its filter after Back, and on a phone shows a fault with its place', async () => {
  const { page } = await open(SAMPLE);
  await page.setViewportSize({ width: 360, height: 700 });
  await press(page, '2 broken');
  await page.getByRole('searchbox').fill('listed');
  await page.goto('about:blank');
  await page.goBack();
  expect(await column(page, 3)).toEqual([`${SITE}/listed404 Not Found`]);
  expect(await page.getByRole('button', { pressed: true }).textContent()).toBe('2 broken');
  const place = await page.locator('td.places').boundingBox();
  expect(place!.x + place!.width).toBeLessThanOrEqual(360);
  await page.getByRole('searchbox').fill('gone');
  const labels = await page.$$eval('td:is(.status, .places)', (cells) =>
    cells.map((cell) => getComputedStyle(cell, '::before').content),
  );
  expect(labels).toEqual([
    expect.stringContaining('Status'),
    expect.stringContaining('Linked from'),
  ]);
});

test('a word of the chart finds what its bar counts, and a first place is in view', async () => {
  const referrers = ['a', 'b'].map((name) => ({ url: `${SITE}/${name}`, line: 1, text: '' }));
  const { page } = await open(
    reportOf([link(`${SITE}/404.html`), link(`${SITE}/gone`, { ...NOT_FOUND, referrers })]),
  );
  await page.getByRole('searchbox').fill('404');
  expect(await column(page, 2)).toEqual(['404']);
  expect(await page.locator('td.places a:visible').allTextContents()).toEqual([`${SITE}/a`]);
});

test.each([
  '</script></title><script>console.log(1)</script><!--<script>"><img src=x>',
  'javascript:console.log(1)',
  'dist/a/index.html',
])('%s stays text and is no link', async (text) => {
  const { page, trouble } = await open(reportWith(text));
  expect(await column(page, 6)).toEqual([`${text}line 1: “${text}”`]);
  expect(await page.title()).toBe(`1 broken link: ${text}`);
  expect(await page.locator('a, img').count()).toBe(0);
  expect(trouble).toEqual([]);
});

test('draws 50,000 links, and the many referrers of one, a page at a time', async () => {
  const links = Array.from({ length: 49_999 }, (_, n) => link(`${SITE}/page-${n}.html`));
  const referrers = links.slice(0, 150).map(({ url }) => ({ url, line: 1, text: 'Footer' }));
  const { page } = await open({
    ...reportOf([...links, link(`${SITE}/z`, { ...NOT_FOUND, referrers })]),
    allReferrers: true,
  });
  expect(await page.locator('tbody tr').count()).toBe(100);
  await page.locator('summary').press('Enter');
  await press(page, 'Show more');
  expect(await page.locator('.place').count()).toBe(150);

  await press(page, 'Next');
  expect(await page.getByRole('status').textContent()).toBe('101–200 of 50,000');
  await page.getByRole('searchbox').fill('page-49998.');
  expect(await page.locator('tbody a').getAttribute('href')).toBe(`${SITE}/page-49998.html`);
});

test('JUnit is well-formed to a strict parser, whatever the text', async () => {
  const unit = fc.oneof(
    fc.constantFrom('<', '&', '"', ']]>', '\0', '\x0b', '\ud800', '\udc00', '\ufffe', '\uffff'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const reports = fc
    .sample(fc.string({ unit }), 200)
    .map((text) => render('junit', reportWith(text)));
  expect(reports.filter((xml) => /\p{Surrogate}/u.test(xml))).toEqual([]);
  const page = await newPage();
  const refused = await page.evaluate(
    (all) =>
      all.filter((xml) =>
        new DOMParser().parseFromString(xml, 'text/xml').querySelector('parsererror'),
      ),
    [...reports, '<a>\x0b</a>'],
  );
  expect(refused).toEqual(['<a>\x0b</a>']);
});
