import { expect, onTestFinished, test } from 'vitest';
import { sharedBrowser } from '../support/shared.js';
import { start } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { startServe } from '../support/serve.js';
import { links, reply, serve } from '../support/server.js';

const TITLE = '<script>window.ran = true</script> Otters';
const SOURCE = `<title>${TITLE}</title><p>The otter hunts by the river.</p>
  <script>window.ran = true</script><img src="/pixel" onerror="window.ran = true">`;

function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

test('follows a live crawl, by keyboard, and shows a page as text', async () => {
  const [asked, otters, last] = [gate(), gate(), gate()];
  const site = await serve({
    '/': links('/otters', '/last'),
    '/otters': (...exchange) => {
      asked.open();
      return otters.opened.then(() => reply(200, SOURCE)(...exchange));
    },
    '/last': (...exchange) => last.opened.then(() => reply(404)(...exchange)),
  });
  const dir = scratch();
  const browser = await sharedBrowser();
  onTestFinished(() => browser.close());
  const crawl = start(['crawl', site.origin, '--dir', dir, '--timeout', '60s']);
  await asked.opened;
  const { origin } = await startServe(dir);

  const page = await browser.newPage();
  const origins = new Set<string>();
  const complaints: string[] = [];
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => complaints.push(message.text()));
  const figure = (name: string) => page.getByRole('link', { name, exact: true });
  const press = (key: string, url: RegExp) =>
    Promise.all([page.waitForURL(url), page.keyboard.press(key)]);

  await page.goto(origin);
  await figure('Fetched 1').waitFor();
  await figure('Queued 2').waitFor();
  await page.keyboard.press('j');
  otters.open();
  await figure('Fetched 2').waitFor();
  await figure('Queued 1').waitFor();
  expect(await page.locator(':focus').textContent()).toBe('Fetched 2');

  await page.keyboard.type('/hunting');
  await press('Enter', /q=hunting/);
  expect(await page.locator('mark').textContent()).toBe('hunts');
  expect(await page.locator('.hits h2').textContent()).toBe(TITLE);

  await page.keyboard.press('j');
  await press('Enter', /page\?id/);
  expect(await page.locator('h1').textContent()).toBe(TITLE);
  expect(await page.title()).toContain(TITLE);
  await press(']', /tab=source/);
  expect(await page.locator('pre').textContent()).toBe(SOURCE);
  expect(await page.locator('main :is(script, img)').count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();

  await press('3', /broken/);
  expect(crawl.child.exitCode).toBeNull();
  last.open();
  await page.getByRole('row', { name: `404 ${site.origin}/last ${site.origin}/` }).waitFor();
  expect([...origins]).toEqual([origin]);
  expect(complaints).toEqual([]);
});
