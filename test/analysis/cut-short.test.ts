import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { wideSite } from '../support/folder.js';
import { pdf } from '../support/pdf.js';
import { scratch } from '../support/scratch.js';
import { file, serve } from '../support/server.js';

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

/** Makes each PDF seem to have taken minutes as soon as it is handed to its reader. */
const BUSY = `
  const every = setInterval, now = performance.now.bind(performance);
  let lost = 0;
  performance.now = () => now() + lost;
  globalThis.setInterval = (look, time) => (time === 50 && ((lost += 200_000), queueMicrotask(look)), every(look, time));`;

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
