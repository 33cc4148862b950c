import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Piscina } from 'piscina';
import { expect, test } from 'vitest';
import { endPool } from '../../src/analysis/end-pool.js';
import { rxcrawl } from '../support/cli.js';
import { wideSite } from '../support/folder.js';
import { pdf } from '../support/pdf.js';
import { folderOf, scratch } from '../support/scratch.js';
import { file, serve } from '../support/server.js';

test('a pool that is ended while a result is on its way says nothing of it', async () => {
  const dir = folderOf({
    'worker.mjs':
      'export default (done) => { if (done) setImmediate(() => { done[0] = 1; Atomics.notify(done, 0); }); return "page text"; }',
  });
  const filename = pathToFileURL(join(dir, 'worker.mjs')).href;
  const pool = new Piscina({ filename, maxThreads: 1, atomics: 'disabled' });
  await pool.run(undefined);
  const done = new Int32Array(new SharedArrayBuffer(4));
  const result = pool.run(done).catch(() => 'dropped');
  Atomics.wait(done, 0, 0, 20_000);
  await endPool(pool);
  expect(await result).toBe('dropped');
});

test.skipIf(process.platform === 'win32')(
  'a full disk during the first search gives one line, and the next carries on',
  async () => {
    const { origin } = await serve(wideSite(300, 4000));
    const cwd = scratch();
    await rxcrawl(['crawl', origin], { cwd });
    const under = ['bash', '-c', 'trap "" XFSZ; ulimit -f 400; exec "$@"', '-'];
    expect(await rxcrawl(['search', '300'], { cwd, under })).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/^rxcrawl: .*disk is full.*\n$/),
    });
    expect((await rxcrawl(['search', '300'], { cwd })).stdout).toContain(`${origin}/300`);
  },
);

/** Makes every wait for the PDF reader seem to have taken minutes. */
const BUSY = `
  const { wait } = Atomics, now = performance.now.bind(performance);
  let lost = 0;
  performance.now = () => now() + lost;
  Atomics.wait = (...args) => args[3] === 50 ? ((lost += 200_000), 'timed-out') : wait(...args);`;

async function withPdf() {
  const { origin } = await serve({ '/': file('application/pdf', pdf([[[10, 700, 'Steep it']]])) });
  const cwd = scratch();
  writeFileSync(join(cwd, 'busy.cjs'), BUSY);
  await rxcrawl(['crawl', origin], { cwd });
  const env = { NODE_OPTIONS: '--require ./busy.cjs' };
  return (isBusy: boolean) =>
    rxcrawl(['search', 'steep', '--format', 'jsonl'], { cwd, env: isBusy ? env : {} });
}

test('a PDF that was too slow once is read by the next command', async () => {
  const search = await withPdf();
  expect(await search(true)).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('over 30 s'),
  });
  expect(await search(false)).toMatchObject({
    stdout: expect.stringContaining('Steep it'),
    stderr: '',
  });
});

test('one that stays too slow is given up on, and each command counts it', async () => {
  const search = await withPdf();
  for (let tries = 0; tries < 3; tries++)
    expect((await search(true)).stderr).toContain('over 30 s');
  expect((await search(true)).stderr).toMatch(/^warning: no text from 1 page in .*\n$/);
});
