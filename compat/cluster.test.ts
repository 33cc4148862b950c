import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startPostgres, type Postgres } from '../test/support/postgres.js';
import { cliOf, today } from './cli.js';
import { filesIn, pagesOf, urlsThat, without } from './contents.js';
import { RELEASES } from './releases.js';
import { FLAGS, startSite, type Site } from './site.js';

/** One crawl ended at its page limit. The other was cut short, and left a job in BullMQ's tables. */
const CRAWLS = ['limited', 'interrupted'];

describe.each(RELEASES)('a cluster database of %s', (release) => {
  const released = cliOf(release);
  let site: Site;
  let postgres: Postgres;
  let home: string;
  let copies = 0;

  const newFolder = (): string => mkdtempSync(join(home, 'crawl-'));
  const place = (database: string, name: string): string[] => [
    `--cluster=${new URL(database, postgres.url).href}`,
    `--name=${name}`,
  ];
  async function createDatabase(name: string, template: string): Promise<void> {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query(`CREATE DATABASE ${name} TEMPLATE ${template}`).finally(() => client.end());
  }
  /** Each test gets a copy, so that each command is the first to meet the old schema. */
  async function copy(name: string): Promise<string[]> {
    const database = `copy_${++copies}`;
    await createDatabase(database, 'stored');
    return place(database, name);
  }

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'rxcrawl-compat-'));
    [site, postgres] = await Promise.all([startSite(), startPostgres()]);
    await createDatabase('stored', 'template0');
    const crawl = (name: string) => ['crawl', site.origin, ...FLAGS, ...place('stored', name)];
    await released.run(...crawl('limited'), '--max-pages', '15');

    const { child, done } = released.start(...crawl('interrupted'));
    site.stall = { path: '/chapter/5', onRequest: () => child.kill('SIGINT') };
    expect(await done).toMatchObject({ code: 130 });
    site.stall = undefined;
    await released.run('crawl', site.origin, ...FLAGS, '--dir', join(home, 'whole'));
  });
  afterAll(async () => {
    site?.close();
    await postgres?.stop();
    rmSync(home, { recursive: true, force: true });
  });

  describe.each(CRAWLS)('with a crawl that was %s', (name) => {
    test('has the same status', async () => {
      const cluster = await copy(name);
      const before = await released.json('status', ...cluster);
      expect(before.fetched).toBeGreaterThan(0);
      expect(before.queued).toBeGreaterThan(0);
      expect(await today.json('status', ...cluster)).toMatchObject(without(before, 'lastMinute'));
    });

    test('is pulled with the same URLs, links and bodies', async () => {
      const [cluster, before, now] = [await copy(name), newFolder(), newFolder()];
      await released.run('pull', ...cluster, '--dir', before);
      await today.run('pull', ...cluster, '--dir', now);
      expect(await pagesOf(today, now)).toMatchObject(await pagesOf(released, before));
      expect(filesIn(join(now, 'pages'))).toEqual(filesIn(join(before, 'pages')));
    });

    test('carries on to the pages of a whole crawl, and tops up an old pull', async () => {
      const [cluster, dir, whole] = [await copy(name), newFolder(), join(home, 'whole')];
      await released.run('pull', ...cluster, '--dir', dir);
      const asked = "state IN ('fetched', 'failed')";
      const done = urlsThat(dir, asked);
      const left = urlsThat(whole, `${asked} ORDER BY url`).filter((url) => !done.includes(url));

      site.requested = [];
      const limit = name === 'limited' ? ['--max-pages', '1000'] : [];
      const events = await today.jsonLines('crawl', ...cluster, ...limit);
      expect(site.requested.toSorted()).toEqual(left);
      expect(events).toContainEqual(expect.objectContaining({ fields: { name: ['Chapter 8'] } }));

      await today.run('pull', ...cluster, '--dir', dir);
      expect(await pagesOf(today, dir)).toMatchObject(await pagesOf(released, whole));
      expect(filesIn(join(dir, 'pages'))).toEqual(filesIn(join(whole, 'pages')));
    });

    test('can be recrawled', async () => {
      const [cluster, dir] = [await copy(name), newFolder()];
      await released.run('pull', ...cluster, '--dir', dir);
      const pages = urlsThat(dir, 'status = 200');
      const events = await today.jsonLines('recrawl', '--all', ...cluster);
      expect(events).toEqual(
        expect.arrayContaining(
          pages.map((url) => expect.objectContaining({ url, change: 'unchanged' })),
        ),
      );
    });
  });
});
