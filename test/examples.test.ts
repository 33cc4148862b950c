import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { rxcrawl } from './support/cli.js';
import { scratch } from './support/scratch.js';

const run = (...args: string[]) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', ...args]);

test('the scraping example prints each product', async () => {
  const { stdout } = await run('examples/scrape-fields.ts');
  expect(stdout.trim().split('\n').sort()).toEqual([
    '{"name":"Assam","price":"€6.00"}',
    '{"name":"Oolong","price":"€12.00"}',
    '{"name":"Sencha","price":"€9.50"}',
  ]);
});

test('the demo crawls the bundled site and ends', async () => {
  const dir = join(scratch(), 'demo');
  await run('examples/demo/main.ts', '--dir', dir);
  const [status] = (await rxcrawl(['status', '--dir', dir, '--format', 'json'])).lines();
  expect(status).toMatchObject({ statuses: { 200: 11, 404: 1 }, skips: { robots: 1 }, queued: 0 });
});
