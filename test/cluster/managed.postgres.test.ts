import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Pool } from 'pg';
import { clusterFrontier, crawl, extractLinks, fetchPage, savePage } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { count, lastValueFrom, of, pipe } from 'rxjs';
import { generate } from 'selfsigned';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectCluster } from '../../src/cluster/database/connection.js';
import { findPostgres, startPostgres, type Postgres } from '../support/postgres.js';
import { newDatabase } from '../support/shared.js';

const certificateFor = (ip: string) =>
  generate([{ name: 'commonName', value: ip }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip }] }],
  });

/** Its certificate names 127.0.0.1. The database `secure` takes only TLS, and `plain` takes none. */
let postgres: Postgres;
let withoutTls: string;
let db: Pool;
const home = mkdtempSync(join(tmpdir(), 'rxcrawl-tls-'));

beforeAll(async () => {
  const [own, other] = await Promise.all(['127.0.0.1', '127.0.0.2'].map(certificateFor));
  mkdirSync(join(home, 'trusting', '.postgresql'), { recursive: true });
  writeFileSync(join(home, 'trusting', '.postgresql', 'root.crt'), own.cert);
  writeFileSync(join(home, 'own'), own.cert);
  writeFileSync(join(home, 'other'), other.cert);
  const rules = ['hostssl secure,postgres', 'hostnossl plain,postgres'];
  const files = {
    'server.crt': own.cert,
    'server.key': own.private,
    'postgresql.auto.conf': 'ssl = on',
    'pg_hba.conf': [
      ...rules.map((rule) => `${rule} all 127.0.0.0/8 scram-sha-256\n`),
      ...['trust', 'password'].map((method) => `host by_${method} all 127.0.0.0/8 ${method}\n`),
    ].join(''),
  };
  [postgres, withoutTls] = await Promise.all([startPostgres({ files }), newDatabase()]);
  db = await connectCluster(postgres.url);
  for (const name of ['secure', 'plain']) await db.query(`CREATE DATABASE ${name}`);
});
afterAll(async () => {
  await db.end();
  await postgres.stop();
  rmSync(home, { recursive: true });
});
afterEach(() => void vi.unstubAllEnvs());

function pagesCrawled(url: string): Promise<number> {
  const http = fakeWeb({ 'https://a.test/': { links: ['b'] }, 'https://a.test/b': {} });
  const frontier = clusterFrontier(url, { name: randomUUID() });
  const crawling = crawl(pipe(fetchPage(), savePage(), extractLinks()), { http, frontier });
  return lastValueFrom(of('https://a.test/').pipe(crawling, count()));
}

describe('sslmode means what it means to psql', () => {
  const HOW = `SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END AS how FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

  async function compare(url: string): Promise<string> {
    const psql = spawnSync(join(findPostgres()!, 'psql'), ['-XAtc', HOW, url], {
      encoding: 'utf8',
    });
    const pool = await connectCluster(url).catch(() => undefined);
    const ours = pool ? (await pool.query(HOW).finally(() => pool.end())).rows[0].how : 'refused';
    expect(`${url} ${ours}`).toBe(`${url} ${psql.stdout.trim() || 'refused'}`);
    return ours;
  }

  test.each([
    ['', 'tls tls plain plain tls plain tls'],
    ['disable', 'plain refused plain plain plain plain plain'],
    ['allow', 'plain tls plain plain plain plain plain'],
    ['prefer', 'tls tls plain plain tls plain tls'],
    ['require', 'tls tls refused refused tls refused tls'],
    ['verify-ca', 'refused refused refused refused tls refused tls'],
    ['verify-full', 'refused refused refused refused tls refused refused'],
    ['strict', 'refused refused refused refused refused refused refused'],
  ])('sslmode=%s', async (mode, expected) => {
    vi.stubEnv('HOME', home);
    const urls = [
      ...['postgres', 'secure', 'plain'].map((name) => new URL(name, postgres.url).href),
      withoutTls,
      `${postgres.url}?sslrootcert=${home}/own`,
      `${postgres.url}?sslrootcert=${home}/other`,
      `${postgres.url.replace('127.0.0.1', 'localhost')}?sslrootcert=${home}/own`,
    ].map((url) => url + (mode && `${url.includes('?') ? '&' : '?'}sslmode=${mode}`));
    const found = [];
    for (const url of urls) found.push(await compare(url));
    expect(found.join(' ')).toBe(expected);
  });

  test('from the environment, which the URL overrides, and from ~/.postgresql', async () => {
    vi.stubEnv('HOME', home).stubEnv('PGSSLMODE', 'verify-ca');
    expect(await compare(postgres.url)).toBe('refused');
    expect(await compare(`${postgres.url}?sslmode=disable`)).toBe('plain');
    vi.stubEnv('HOME', join(home, 'trusting'));
    expect(await compare(postgres.url)).toBe('tls');
    vi.stubEnv('PGSSLROOTCERT', join(home, 'other'));
    expect(await compare(postgres.url)).toBe('refused');
  });

  test('a worker uses it, and names the cause of a refusal', async () => {
    const secure = new URL('secure', postgres.url);
    expect(await pagesCrawled(`${secure}?sslmode=verify-full&sslrootcert=${home}/own`)).toBe(2);
    await expect(pagesCrawled(`${secure}?sslrootcert=${home}/none`)).rejects.toThrow(/ENOENT/);
    secure.password = 'wrong';
    await expect(pagesCrawled(`${secure}?sslmode=allow`)).rejects.toThrow(/authentication failed/);
  });
});

test("the URL's options hold, whatever they do to what BullMQ needs", async () => {
  const options =
    '-c search_path=public -c default_transaction_isolation=serializable -c work_mem=5MB';
  const url = `${postgres.url}?options=${encodeURIComponent(options)}`;
  expect(await pagesCrawled(url)).toBe(2);
  const pool = await connectCluster(url);
  onTestFinished(() => pool.end());
  expect((await pool.query('SHOW work_mem')).rows).toEqual([{ work_mem: '5MB' }]);
  expect((await pool.query('SHOW transaction_isolation')).rows).toEqual([
    { transaction_isolation: 'read committed' },
  ]);
});

test('a second role needs only plain grants', async () => {
  await pagesCrawled(postgres.url);
  await db.query(`CREATE ROLE worker LOGIN PASSWORD 'hush'`);
  const url = postgres.url.replace(/\/\/.*@/, '//worker:hush@');
  await expect(pagesCrawled(url)).rejects.toThrow(/permission denied for schema rxcrawl/);
  await db.query(`GRANT USAGE ON SCHEMA rxcrawl, bullmq TO worker;
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA rxcrawl, bullmq TO worker;
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA rxcrawl, bullmq TO worker`);
  expect(await pagesCrawled(url)).toBe(2);
});

test('a pg_dump does not stall a worker', async () => {
  await pagesCrawled(postgres.url);
  await db.query(`CREATE TABLE public.ballast AS SELECT repeat('x', 10000000)`);
  // Nobody reads its output, so it stands still with its lock on every table.
  const dump = spawn(join(findPostgres()!, 'pg_dump'), [postgres.url]);
  onTestFinished(() => void dump.kill('SIGKILL'));
  await once(dump.stdout, 'readable');
  expect(await pagesCrawled(postgres.url)).toBe(2);
  const locks = await db.query(
    `SELECT FROM pg_locks WHERE relation = 'bullmq.migration'::regclass`,
  );
  expect(locks.rowCount).toBe(1);
});

describe('a security parameter is honoured or refused', () => {
  test('channel_binding=require works where the server binds the login', async () => {
    expect(await pagesCrawled(`${postgres.url}?channel_binding=require`)).toBe(2);
  });

  test.each(['trust', 'password'])('and refuses a server that logs in by %s', async (method) => {
    const url = new URL(`by_${method}`, postgres.url).href;
    await db.query(`CREATE DATABASE by_${method}`);
    await (await connectCluster(url)).end();
    await expect(connectCluster(`${url}?channel_binding=require`)).rejects.toThrow(
      'with channel binding',
    );
  });

  test.each([
    ['channel_binding=require&sslmode=disable', 'needs TLS'],
    ['channel_binding=yes', 'must be one of'],
    ['sslcrl=revoked.pem', 'sslcrl'],
    ['gssencmode=require', 'gssencmode'],
    ['require_auth=scram-sha-256', 'require_auth'],
  ])('%s', async (parameters, cause) => {
    await expect(connectCluster(`${postgres.url}?${parameters}`)).rejects.toThrow(cause);
  });

  test('also from the environment, and with no falling back to a plain connection', async () => {
    vi.stubEnv('PGCHANNELBINDING', 'require');
    await expect(connectCluster(withoutTls)).rejects.toThrow('SSL');
  });
});
