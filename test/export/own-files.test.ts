import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { classified, runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

const pathsIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());

async function exported(format: string) {
  const folder = await classified();
  const out = join(folder.cwd, 'out');
  const again = (...flags: string[]) =>
    folder.run('export', '--format', format, '--to', 'out', ...flags);
  await again();
  const green = pathsIn(out).find((path) => readFileSync(path, 'utf8').includes('Steamed leaves'))!;
  const change = async () => {
    folder.pages['/green'] = '<p>Steamed green leaves';
    await folder.run('recrawl', '--all');
  };
  return { ...folder, out, again, green, change, manifest: join(out, '.rxcrawl-export') };
}

test.each(['files', 'mirror', 'categories', 'markdown', 'llms'])(
  'a %s export replaces its own files, and the user’s only by force',
  async (format) => {
    const { out, again, green, change } = await exported(format);
    await change();
    expect((await again()).code).toBe(0);
    expect(readFileSync(green, 'utf8')).toContain('Steamed green leaves');

    const count = pathsIn(out).length;
    rmSync(out, { recursive: true });
    mkdirSync(dirname(green), { recursive: true });
    writeFileSync(green, 'My notes');
    const { code, stderr } = await again();
    expect([code, readFileSync(green, 'utf8'), pathsIn(out).length]).toEqual([
      3,
      'My notes',
      count,
    ]);
    expect(stderr).toContain(basename(green));
    expect(stderr).toContain('--force');
    expect((await again('--force')).code).toBe(0);
    expect(readFileSync(green, 'utf8')).toContain('Steamed green leaves');
  },
);

test('an identical file becomes the export’s own, and one that the user has changed is no longer', async () => {
  const { again, green, change, manifest } = await exported('files');
  rmSync(manifest);
  expect((await again()).code).toBe(0);
  await change();
  expect((await again()).code).toBe(0);
  writeFileSync(green, 'With my remarks');
  expect([(await again()).code, readFileSync(green, 'utf8')]).toEqual([3, 'With my remarks']);
});

test.each(['mirror', 'llms'])('a %s folder without a manifest needs force once', async (format) => {
  const { again, green, change, manifest } = await exported(format);
  rmSync(manifest);
  await change();
  expect((await again()).code).toBe(3);
  expect([(await again('--force')).code, (await again()).code]).toEqual([0, 0]);
  expect(readFileSync(green, 'utf8')).toContain('Steamed green leaves');
});

test('a page whose category has changed leaves its earlier folder', async () => {
  const { dir, out, again, green } = await exported('categories');
  runSql(join(dir, 'library.db'), `UPDATE documents SET category = 'pots'`);
  await again();
  expect(existsSync(green)).toBe(false);
  expect(pathsIn(join(out, 'pots'))).toHaveLength(3);
});

test('a sitemap beside the one that is named does not replace the user’s file', async () => {
  const sites = [await serve({ '/': '' }), await serve({ '/': '' })];
  const cwd = scratch();
  await rxcrawl(['crawl', ...sites.map(({ origin }) => origin)], { cwd });
  const run = () => rxcrawl(['export', '--to', 'sitemap.xml'], { cwd });
  expect([(await run()).code, (await run()).code]).toEqual([0, 0]);
  const second = join(
    cwd,
    readdirSync(cwd).find((name) => name.startsWith('sitemap-'))!,
  );
  writeFileSync(second, '<mine/>');
  expect([(await run()).code, readFileSync(second, 'utf8')]).toEqual([3, '<mine/>']);
});

test('a Markdown file that the user has edited is neither replaced nor removed', async () => {
  const { pages, run, again, green } = await exported('markdown');
  const edited = `${readFileSync(green, 'utf8')}My notes`;
  writeFileSync(green, edited);
  expect((await again()).code).toBe(3);
  delete pages['/green'];
  await run('recrawl', '--all');
  expect([(await again()).code, readFileSync(green, 'utf8')]).toEqual([0, edited]);
});

test('the next export removes what a killed one left, but not what a running one is writing', async () => {
  const { cwd, out, run, again, green } = await exported('markdown');
  const dead = `.partial-${spawnSync(process.execPath, ['-v']).pid}-0`;
  mkdirSync(join(dirname(green), 'gone'));
  const left = [cwd, out, dirname(green), join(dirname(green), 'gone')].map((dir) =>
    join(dir, dead),
  );
  const kept = [`.partial-${process.ppid}-0`, '.partial-notes'].map((name) => join(out, name));
  for (const path of [...left, ...kept]) writeFileSync(path, 'half');
  await again();
  await run('export', '--to', 'pages.jsonl');
  expect([...left, ...kept].filter(existsSync)).toEqual(kept);
});

test('a file whose name ends in .json gets one JSON array', async () => {
  const { cwd, run } = await classified();
  await run('export', '--to', 'pages.json');
  const pages = JSON.parse(readFileSync(join(cwd, 'pages.json'), 'utf8'));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages).toEqual((await run('export')).lines());
});
