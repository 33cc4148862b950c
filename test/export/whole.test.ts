import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rxcrawl, start } from '../support/cli.js';
import { classified, runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

const filesIn = (dir: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path, readFileSync(path, 'latin1')]),
  );

/** A write past 256 KB fails, as on a disk that has filled up. */
const SMALL_DISK = ['bash', '-c', 'trap "" XFSZ; ulimit -f 256; exec "$@"', '-'];

/** Makes a crawl of three pages look like a large one, which takes a while to export. */
function multiply(dir: string, pages: number): void {
  const ids = `WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < ${pages})`;
  const [crawl, library] = [join(dir, 'crawl.db'), join(dir, 'library.db')];
  runSql(
    crawl,
    `${ids} INSERT INTO urls (id, url, host, depth, roles, state, status, content_type, bytes, file, fetched_at)
    SELECT i, url || i, host, 1, 1, state, status, content_type, bytes, file, fetched_at FROM n, urls WHERE id = 2`,
  );
  runSql(crawl, `INSERT INTO responses SELECT id, 'OK', '{}', '[]' FROM urls WHERE id >= 10`);
  runSql(
    library,
    `${ids} INSERT INTO documents (id, url, title, description, language, category) SELECT i, i, '', '', '', 'tea' FROM n`,
  );
  runSql(library, `${ids} INSERT INTO texts (id, text) SELECT i, 'text' FROM n`);
  runSql(library, `${ids} INSERT INTO markdown SELECT i, blocks FROM n, markdown WHERE id = 2`);
}

describe.skipIf(process.platform === 'win32')('an output file', () => {
  test('stays as it was after SIGTERM or a full disk, in every one-file format', async () => {
    const { dir } = await classified();
    multiply(dir, 20_000);
    for (const format of ['jsonl', 'csv', 'sitemap', 'warc']) {
      const out = scratch();
      writeFileSync(join(out, 'export'), 'earlier');
      const args = ['export', '--format', format, '--to', join(out, 'export'), '-o', dir];
      const full = await rxcrawl(args, { under: SMALL_DISK });
      expect(full, format).toMatchObject({
        code: 3,
        stderr: expect.stringMatching(/cannot write|disk is full/),
      });
      // A sitemap is written too quickly to be caught at it.
      if (format !== 'sitemap') {
        const { child, done } = start(args);
        const watcher = watch(out);
        await once(watcher, 'change');
        watcher.close();
        child.kill('SIGTERM');
        expect((await done).code, format).toBe(130);
      }
      expect(Object.values(filesIn(out)), format).toEqual(['earlier']);
    }
  });

  test.each(['markdown', 'categories', 'mirror'])('is whole in a %s folder', async (format) => {
    const { cwd, dir, pages, run } = await classified();
    const args = ['export', '--format', format, '--to', 'out'];
    await run(...args);
    const before = filesIn(join(cwd, 'out'));
    pages['/green'] = `<p>${'Steamed leaves. '.repeat(20_000)}`;
    await run('recrawl', '--all');
    await run('search', 'leaves');
    expect((await rxcrawl(args, { cwd, under: SMALL_DISK })).code).toBe(3);
    const green = Object.keys(before).find((path) => path.includes('green'))!;
    expect(Object.keys(filesIn(join(cwd, 'out')))).toEqual(Object.keys(before));
    expect(readFileSync(green, 'latin1')).toBe(before[green]);

    multiply(dir, 5000);
    const out = scratch();
    const { child, done } = start(['export', '--format', format, '--to', out], { cwd });
    await expect.poll(() => readdirSync(out), { timeout: 20_000 }).not.toEqual([]);
    child.kill('SIGTERM');
    expect((await done).code).toBe(130);
    expect(Object.keys(filesIn(out)).join()).not.toContain('.partial');
  });

  test('keeps its permissions and the link to it, and may be a pipe', async () => {
    const { cwd, run } = await classified();
    const { stdout } = await run('export');
    mkdirSync(join(cwd, 'kept'));
    const real = join(cwd, 'kept/real');
    writeFileSync(real, '');
    chmodSync(real, 0o600);
    symlinkSync(real, join(cwd, 'link'));
    await run('export', '--to', 'link');
    expect(lstatSync(join(cwd, 'link')).isSymbolicLink()).toBe(true);
    expect([statSync(real).mode & 0o777, readFileSync(real, 'utf8')]).toEqual([0o600, stdout]);

    execFileSync('mkfifo', [join(cwd, 'pipe')]);
    const [, piped] = await Promise.all([
      run('export', '--to', 'pipe'),
      readFile(join(cwd, 'pipe'), 'utf8'),
    ]);
    expect(piped).toBe(stdout);

    const csv = ['export', '--format', 'csv'];
    const [, table] = await Promise.all([
      run(...csv, '--to', 'pipe'),
      readFile(join(cwd, 'pipe'), 'utf8'),
    ]);
    await run(...csv, '--to', 'link');
    expect([(await run(...csv)).stdout, readFileSync(real, 'utf8')]).toEqual([
      table,
      `\ufeff${table}`,
    ]);
    expect(table.split('\n', 1)[0].split(',')).toEqual(
      Object.keys(JSON.parse(stdout.split('\n')[0])),
    );
  });

  test('of a model stays as it was on a full disk', async () => {
    const { cwd } = await classified();
    const before = readFileSync(join(cwd, 'model.json'), 'utf8');
    const under = SMALL_DISK.map((word) => word.replace('256', '0'));
    expect(
      (await rxcrawl(['train', 'examples.jsonl', '--model', 'model.json'], { cwd, under })).code,
    ).toBe(3);
    expect(readFileSync(join(cwd, 'model.json'), 'utf8')).toBe(before);
    expect(readdirSync(cwd).sort()).toEqual(['crawl', 'examples.jsonl', 'model.json']);
  });
});

describe.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'] as const)(
  '%s gives exit 130',
  (signal) => {
    test('in get', async () => {
      const { origin } = await serve({ '/': () => child.kill(signal) });
      const { child, done } = start(['get', origin]);
      expect((await done).code).toBe(130);
    });

    test('in train, which writes no model', async () => {
      const cwd = scratch();
      execFileSync('mkfifo', [join(cwd, 'examples.jsonl')]);
      const { child, done } = start(['train', 'examples.jsonl', '--model', 'model.json'], { cwd });
      // Opening a pipe waits for its reader, so the command is under way by then.
      const pipe = await open(join(cwd, 'examples.jsonl'), 'w');
      await pipe.write(
        ['a', 'a', 'b', 'b']
          .map((label, at) => JSON.stringify({ label, text: `word${at}` }))
          .join('\n'),
      );
      child.kill(signal);
      await pipe.close();
      expect((await done).code).toBe(130);
      expect(readdirSync(cwd)).toEqual(['examples.jsonl']);
    });
  },
);
