import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../src/store/database.js';
import { FatalError, InterruptedError, PageError, UsageError } from '../src/errors.js';
import { Threads } from '../src/threads.js';
import { folderOf } from './support/scratch.js';

// A worker cannot run TypeScript, so it takes the built modules.
const built = (file: string) => new URL(`../dist/${file}.js`, import.meta.url).href;

const WORKER = `
  import { writeFileSync } from 'node:fs';
  import { threadId } from 'node:worker_threads';
  import { PageError, UsageError } from '${built('errors')}';
  import { Database } from '${built('store/database')}';
  import { offer, shielded } from '${built('threads')}';
  offer({
    where: () => threadId,
    refuse() { throw new UsageError('no such thing', { remedy: 'startCrawl' }); },
    fail() { throw new PageError('tls', 'untrusted', { cause: Object.assign(new Error(), { code: 'EX' }) }); },
    read: (path) => new Database(path).all('SELECT * FROM sqlite_schema'),
    crash: () => new Promise(() => setImmediate(() => { throw new Error('out of turn'); })),
    spin(_, report) { report('began'); for (;;); },
    write: ({ path, gate }, report) => shielded(() => {
      report('began');
      Atomics.wait(gate, 0, 0);
      writeFileSync(path, '');
    }),
    query(path, report) {
      const db = new Database(path);
      db.stage('INSERT INTO t VALUES (1)');
      report('began');
      const sql = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) SELECT i FROM n';
      for (;;) for (const { i } of db.rows(sql)) if (i % 1000 === 0) db.all(sql);
    },
  });`;

function started(most = 1) {
  const dir = folderOf({ 'worker.mjs': WORKER, 'notes.db': 'some notes '.repeat(100) });
  const threads = new Threads(() => pathToFileURL(join(dir, 'worker.mjs')), most);
  onTestFinished(() => threads.end());
  const failure = (name: string, input?: unknown) => threads.run(name, input).catch((e) => e);
  const begin = (name: string, input?: unknown) =>
    new Promise<{ outcome: Promise<unknown> }>((resolve) => {
      const onNews = () => resolve({ outcome });
      const outcome = threads.run(name, input, { onNews }).catch((error) => error);
    });
  return { dir, threads, failure, begin };
}

test('an error keeps its class, kind, code, remedy and cause', async () => {
  const { dir, failure } = started();
  expect(await failure('refuse')).toBeInstanceOf(UsageError);
  expect(await failure('refuse')).toMatchObject({ message: 'no such thing', remedy: 'startCrawl' });
  expect(await failure('fail')).toBeInstanceOf(PageError);
  expect(await failure('fail')).toMatchObject({ kind: 'tls', cause: { code: 'EX' } });
  const path = join(dir, 'notes.db');
  expect(await failure('read', path)).toBeInstanceOf(FatalError);
  expect(await failure('read', path)).toMatchObject({ code: 'SQLITE_CORRUPT', path });
});

test('a further thread starts only when the others are busy, and up to the limit', async () => {
  const { threads } = started(2);
  const where = () => threads.run('where', undefined);
  expect(await where()).toBe(await where());
  expect(new Set(await Promise.all([where(), where(), where()])).size).toBe(2);
});

test('a thread that fails or is ended fails its job, and the next job gets another', async () => {
  const { threads, failure, begin } = started();
  expect(await failure('crash')).toBeInstanceOf(FatalError);
  const { outcome } = await begin('spin');
  await threads.end();
  expect(await outcome).toBeInstanceOf(InterruptedError);
  expect(await threads.run('where', undefined)).toBeGreaterThan(0);
});

test('the end waits for what is shielded', async () => {
  const { dir, threads, begin } = started();
  const [path, gate] = [join(dir, 'file'), new Int32Array(new SharedArrayBuffer(4))];
  await begin('write', { path, gate });
  const ending = threads.end();
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  await ending;
  expect(existsSync(path)).toBe(true);
});

test('a thread can be ended at its work in SQLite, and lets go of the file', async () => {
  const { dir, threads, begin } = started();
  const db = new Database(join(dir, 'work.db'), { wait: 0 });
  onTestFinished(() => db.close());
  db.exec('PRAGMA journal_mode = WAL; CREATE TABLE t (n)');
  for (let round = 0; round < 5; round++) {
    await begin('query', db.path);
    await threads.end();
    db.exec('INSERT INTO t VALUES (2)');
  }
  expect([...db.values('SELECT n FROM t')]).toEqual([2, 2, 2, 2, 2]);
});
