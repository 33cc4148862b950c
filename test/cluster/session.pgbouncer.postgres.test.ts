import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { startWeb } from '../support/cluster.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { newDatabase } from '../support/shared.js';
import { scratch } from '../support/scratch.js';

let pooler: Awaited<ReturnType<typeof startPgBouncer>>;
beforeAll(async () => {
  pooler = await startPgBouncer(await newDatabase());
});
afterAll(() => pooler.stop());

test('two workers and a pull go through PgBouncer in session mode', async () => {
  const web = await startWeb({ hosts: 1, pagesPerHost: 40, latency: 5 });
  const place = ['--cluster', pooler.url];
  const work = () => rxcrawl(['crawl', ...web.seeds, ...place, '--no-robots']);
  const ends = await Promise.all([work(), work()]).finally(web.close);
  expect(ends).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(web.requests).toHaveLength(40);
  expect((await rxcrawl(['pull', ...place, '-o', scratch()])).stderr).toContain('40 pages');
});

test('transaction mode is refused at once, and no setting reaches its other clients', async () => {
  const shared = await startPgBouncer(await newDatabase(), 'transaction');
  onTestFinished(shared.stop);
  for (const args of [['crawl', 'http://127.0.0.1:1/'], ['status']]) {
    const { code, stderr } = await rxcrawl([...args, '--cluster', shared.url]);
    expect({ code, stderr }).toEqual({
      code: 2,
      stderr: expect.stringContaining('direct address'),
    });
  }
  const other = new pg.Client(shared.url);
  await other.connect();
  const { rows } = await other.query('SHOW search_path').finally(() => other.end());
  expect(rows).toEqual([{ search_path: '"$user", public' }]);
});
