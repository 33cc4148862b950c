import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { rxcrawl } from '../support/cli.js';
import { asReleased, classified, runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { startServe } from '../support/serve.js';

/** Root may write anywhere, unless it gives up that right. */
const under = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];

function makeReadOnly(dir: string): void {
  execFileSync('chmod', ['-R', 'a-w', dir]);
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', dir]));
}

function remove(dir: string, names: RegExp): void {
  for (const name of readdirSync(dir)) if (names.test(name)) rmSync(join(dir, name));
}

async function expectReadable(dir: string, category: string | null): Promise<void> {
  const temp = scratch();
  const run = (...args: string[]) =>
    rxcrawl([...args, '-o', dir], { under, env: { TMPDIR: temp } });
  const ran = await Promise.all([
    run('status', '--format', 'json'),
    run('search', 'steamed', '--format', 'json'),
    run('export'),
    run('export', '--format', 'sitemap'),
  ]);
  expect(ran).toMatchObject(ran.map(() => ({ code: 0, stderr: '' })));
  const [status, search, records, sitemap] = ran;
  expect(JSON.parse(status.stdout)).toMatchObject({ fetched: 3 });
  expect(JSON.parse(search.stdout)).toMatchObject([{ category }]);
  expect(records.lines()).toHaveLength(3);
  expect(sitemap.stdout).toContain('/green</loc>');
  expect(readdirSync(temp)).toEqual([]);
}

describe.skipIf(process.platform === 'win32')('a read-only folder', () => {
  test('is served, and its audit is not taken to be out of date', async () => {
    const { dir } = await classified();
    makeReadOnly(dir);
    const { origin } = await startServe(dir, under);
    const audit = async () => (await fetch(`${origin}/audit`)).text();
    await expect.poll(audit, { timeout: 20_000 }).toContain('Findings by rule');
    expect(await audit()).not.toContain('has changed');
  });

  test.each([
    ['as it was left', () => {}, 'tea'],
    ['without logs', (dir) => remove(dir, /-(wal|shm)$/), 'tea'],
    ['without a library', (dir) => remove(dir, /^library/), null],
    ['from a release', (dir) => asReleased(dir), 'tea'],
  ])('can be read %s', async (_, prepare, category) => {
    const { dir } = await classified();
    prepare(dir);
    makeReadOnly(dir);
    await expectReadable(dir, category);
  });

  test('shows what only the log of a killed run holds', async () => {
    const { dir } = await classified();
    const db = new Database(join(dir, 'crawl.db'));
    db.exec(`UPDATE urls SET state = 'queued'`);
    const copy = scratch();
    // Not with `fs`, whose closing of a file would drop this process's locks on it.
    execFileSync('cp', [join(dir, 'crawl.db'), join(dir, 'crawl.db-wal'), copy]);
    db.close();
    makeReadOnly(copy);
    const { stdout } = await rxcrawl(['status', '--format', 'json', '-o', copy], { under });
    expect(JSON.parse(stdout)).toMatchObject({ queued: 3 });
  });

  test('refuses what would be stored', async () => {
    const { cwd, dir } = await classified();
    makeReadOnly(dir);
    for (const args of [['classify', '--model', 'model.json'], ['recrawl']]) {
      expect(await rxcrawl(args, { cwd, under })).toMatchObject({
        code: 3,
        stderr: expect.stringContaining('it is read-only'),
      });
    }
  });
});

test('a folder that an older rxcrawl is writing to is read, and left in its formats', async () => {
  const { dir } = await classified();
  asReleased(dir);
  const lock = new Database(join(dir, '.lock'));
  onTestFinished(() => lock.close());
  lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  await expectReadable(dir, 'tea');
  for (const name of ['crawl.db', 'library.db'])
    expect(runSql(join(dir, name), 'PRAGMA user_version')).toBe(1);
});
