import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { expect, test, vi } from 'vitest';
import { begin, rxcrawl } from '../support/cli.js';
import { startServe } from '../support/serve.js';
import { scratch } from '../support/scratch.js';
import { reply, serve } from '../support/server.js';
import { watchedShop, webhook } from '../support/watched-shop.js';

const teas = (count: number) => Array.from({ length: count }, (_, at) => [`T${at}`, `${at + 1}`]);
const gists = (changes) => changes.map(({ key, change }) => `${key} ${change}`).sort();

test('an edit, a new item and a removed one are three changes, though the listing shifts', async () => {
  const { shop, site, hook, run, again } = await watchedShop(teas(8));
  shop.items[4][1] = '10.5';
  shop.items.splice(6, 1);
  shop.items.unshift(['N', '2']);
  const ran = await again();
  expect(ran.code).toBe(0);
  expect(ran.stderr).toContain('Records: 1 new, 1 changed, 1 gone');
  expect(gists(hook.changes())).toEqual(['N new', 'T4 changed', 'T6 gone']);
  expect(hook.messages[0].text.split('\n')).toContain('T4: price 5 → 10.5');
  expect(hook.changes().find(({ key }) => key === 'T4')).toEqual({
    id: expect.any(String),
    url: `${site.origin}/page/1`,
    key: 'T4',
    change: 'changed',
    at: expect.stringMatching(/^\d{4}-.*Z$/),
    before: { sku: ['T4'], price: ['5'] },
    after: { sku: ['T4'], price: ['10.5'] },
  });
  expect((await run('changes', '--records', '--format', 'jsonl')).lines()).toEqual(hook.changes());
  await again();
  expect(hook.messages).toHaveLength(1);
});

test('a failed delivery exits 3, tells no address, and goes with the next run under the same id', async () => {
  const { shop, cwd, hook, run, again } = await watchedShop(teas(2));
  shop.items[0][1] = '7';
  hook.status = 500;
  const failed = await again();
  expect(failed.code).toBe(3);
  expect(failed.stderr).toContain('--notify failed: the answer was 500');
  const files = readdirSync(join(cwd, 'crawl'), { withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const stored = files.map(({ name }) => readFileSync(join(cwd, 'crawl', name), 'latin1'));
  expect([failed.stdout, failed.stderr, ...stored].join()).not.toContain('SECRET');

  const listed = (await run('changes', '--records', '--format', 'jsonl')).lines();
  hook.status = 200;
  expect((await again()).code).toBe(0);
  expect(hook.changes()).toEqual(listed);
  expect(listed).toHaveLength(1);
});

test('many changes come in messages of a bounded size', async () => {
  const { shop, hook, again } = await watchedShop(teas(120));
  for (const item of shop.items) item[1] += '0';
  await again();
  expect(hook.messages.map(({ changes }) => changes.length)).toEqual([100, 20]);
});

test('the address can come from the environment', async () => {
  const { shop, cwd, hook } = await watchedShop(teas(1));
  shop.items[0][1] = '7';
  const args = ['recrawl', '--all', '--notify', 'env:HOOK'];
  expect(await rxcrawl(args, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no variable HOOK/),
  });
  await rxcrawl(args, { cwd, env: { HOOK: hook.url } });
  expect(gists(hook.changes())).toEqual(['T0 changed']);
});

test('what a page says reaches a command only on stdin, and neither mentions nor formats', async () => {
  const { shop, cwd, run } = await watchedShop(teas(1));
  const said = '$(touch x) @everyone <!channel> *b* [a](http://b.test) :smile:';
  shop.items[0][1] = said.replace('<', '&lt;');
  expect((await run('recrawl', '--all', '--exec', 'cat > message.json')).code).toBe(0);
  const { text, changes } = JSON.parse(readFileSync(join(cwd, 'message.json'), 'utf8'));
  expect(changes[0].after.price).toEqual([said]);
  expect(text).not.toMatch(/[@<*[]|:\/\/|:smile:/);
  expect(readdirSync(cwd).sort()).toEqual(['crawl', 'message.json']);

  shop.items[0][1] = '2';
  const failed = await run('recrawl', '--all', '--exec', 'exit 4');
  expect(failed).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/--exec failed: it exited with 4/),
  });
});

test.each([
  ['an outage', { isDown: true }, { isDown: false }, /gone blind/],
  ['a selector that stopped matching', { priceTag: 'em' }, { priceTag: 'i' }, /gone blind.*price/],
])('%s is told once, and again if it comes back', async (_, fault, mend, text) => {
  const { shop, hook, again } = await watchedShop(teas(18));
  for (const state of [fault, fault, mend, fault]) {
    Object.assign(shop, state);
    expect((await again()).code).toBe(state === fault ? 3 : 0);
  }
  const alarm = { text: expect.stringMatching(text), changes: [] };
  expect(hook.messages).toEqual([alarm, alarm]);
});

/** One page that has been crawled. Each call of the result changes it, and gives the texts that a recrawl sends. */
async function watchedPage(first: string, crawlFlags: string[] = [], flags: string[] = []) {
  const pages = { '/': reply(200, first), '/away': 'Back soon' };
  const [{ origin }, cwd, hook] = [await serve(pages), scratch(), await webhook()];
  await rxcrawl(['crawl', origin, '--depth', '0', ...crawlFlags, ...flags], { cwd });
  return async (next: string | ReturnType<typeof reply>) => {
    pages['/'] = typeof next === 'string' ? reply(200, next) : next;
    await rxcrawl(['recrawl', '--all', '--notify', hook.url, ...flags], { cwd });
    return hook.messages.splice(0).map(({ text }) => text);
  };
}

test.each([
  ['a login form', '<form><input type=password></form>', /gone blind.*shows a login form/],
  ['a redirect', reply(302, '', { location: '/away' }), /gone blind.*302, a redirect to .*away/],
])('a watch on one page that meets %s says so once, and loses nothing', async (_, fault, text) => {
  const after = await watchedPage('<b>5</b>', ['--select', 'price=b'], ['--header', 'Cookie: s=1']);
  expect(await after(fault)).toEqual([expect.stringMatching(text)]);
  expect(await after(fault)).toEqual([]);
  expect(await after('<b>6</b>')).toEqual([expect.stringMatching(/: price 5 → 6$/)]);
});

test.each([[[]], [['--select', 'terms=#a', '--select', 'stock=#b']]])(
  'a message shows each difference, also one at the end of a long text, with %j',
  async (flags) => {
    const page = (fee: number, stock: string) =>
      `<p id=a>${'These terms run on. '.repeat(12)}Fee: ${fee}</p><p>Same</p><p id=b>${stock}</p>`;
    const after = await watchedPage(page(10, 'In stock'), flags);
    expect(await after(page(20, 'Sold out'))).toEqual([
      expect.stringMatching(/Fee: 10 → ….*Fee: 20.*In stock → Sold out$/),
    ]);
  },
);

test('ignored text that leaves a record is no change', async () => {
  const flags = ['--select', 'name=p', '--ignore-text', '\\d+ views'];
  const after = await watchedPage('<p>Tea 12 views</p>', flags);
  expect(await after('<p>Tea</p>')).toEqual([]);
  expect(await after('<p>Mate</p>')).toHaveLength(1);
});

test('a watch delivers as it goes, and tries a failed delivery again', async () => {
  const { shop, cwd, hook, notifying } = await watchedShop(teas(2));
  shop.items[1][1] = '7';
  hook.status = 503;
  hook.onPost = () => setImmediate(() => (hook.status = 200));
  const { child, done } = begin([...notifying, '--watch'], { cwd });
  await vi.waitFor(() => expect(gists(hook.changes())).toEqual(['T1 changed']), 20_000);
  child.kill('SIGINT');
  expect((await done).stderr).toContain('It is tried again');
});

test('the feed has the changes, newest first, as text', async () => {
  const { shop, hook, run, again } = await watchedShop(teas(1));
  for (const price of ['2', '&lt;b&gt;&amp;']) {
    shop.items[0][1] = price;
    await again();
  }
  const $ = load((await run('changes', '--records', '--format', 'atom')).stdout, { xml: true });
  const texts = (css: string) => Array.from($(css), (each) => $(each).text());
  expect(texts('entry > title')).toEqual(['T0: price 2 → <b>&', 'T0: price 1 → 2']);
  expect(texts('entry > id').toReversed()).toEqual(
    hook.changes().map(({ id }) => `urn:uuid:${String(id)}`),
  );
});

test('serve shows the changes as text, and gives the same feed', async () => {
  const { shop, cwd, run, again } = await watchedShop(teas(1));
  shop.items[0][1] = '&lt;script&gt;';
  await again();
  const { origin } = await startServe(join(cwd, 'crawl'));
  const textAt = async (path: string) => (await fetch(origin + path)).text();
  await vi.waitFor(
    async () => expect(load(await textAt('/changes'))('main').text()).toContain('price: <script>'),
    20_000,
  );
  expect(await textAt('/changes.atom')).toBe(
    (await run('changes', '--records', '--format', 'atom')).stdout,
  );
});
