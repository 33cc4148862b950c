import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { scratch } from './support/scratch.js';
import { links, reply, serve } from './support/server.js';

const PROGRAM = `
  import { crawl, extractLinks, fetchPage, savePage } from 'rxcrawl';
  import { count, filter, map, of, pipe } from 'rxjs';
  const pipeline = pipe(fetchPage(), savePage('pages'), extractLinks(), map((page) => page.$('h1').text()));
  of(process.argv[2])
    .pipe(crawl(pipeline, { scope: 'domain' }), filter((event) => event.result === 'Tea'), count())
    .subscribe(console.log);`;

const DEFINES_REQUIRE = `import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);`;

test.each([
  ['cjs', ''],
  ['esm', DEFINES_REQUIRE],
] as const)(
  'a program bundled as %s runs without node_modules, under our own version',
  async (format, js) => {
    const cwd = scratch();
    const outfile = join(cwd, 'dist', format === 'cjs' ? 'main.cjs' : 'main.mjs');
    writeFileSync(join(cwd, 'package.json'), '{ "version": "9.9.9" }');
    await build({
      stdin: { contents: PROGRAM, resolveDir: process.cwd() },
      bundle: true,
      platform: 'node',
      format,
      banner: { js },
      outfile,
      logLevel: 'error',
    });

    // Enough pages for the second thread to be wanted.
    const paths = Array.from({ length: 250 }, (_, index) => `/${index}`);
    const site = await serve({
      '/': links(...paths),
      '*': reply(200, '<h1>Tea</h1>', { 'set-cookie': 'a=b' }),
    });
    const { stdout } = await promisify(execFile)(process.execPath, [outfile, site.origin], { cwd });
    expect(stdout).toBe('250\n');
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(site.requests[0].headers['user-agent']).toBe(`rxcrawl/${version}`);
  },
);

test('a CommonJS bundle finds SQLite beside itself', async () => {
  const cwd = scratch();
  const contents = `
    import { crawl, sqliteFrontier } from 'rxcrawl';
    import { of } from 'rxjs';
    of(process.argv[2]).pipe(crawl({ frontier: sqliteFrontier('crawl') })).subscribe((event) => console.log(event.status));`;
  const outfile = join(cwd, 'main.cjs');
  await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    platform: 'node',
    outfile,
    logLevel: 'error',
  });
  const { origin } = await serve({ '/': 'Tea' });
  const run = () => promisify(execFile)(process.execPath, [outfile, origin], { cwd });
  await expect(run()).rejects.toThrow(/@photostructure\/sqlite/);
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'), 'junction');
  expect((await run()).stdout).toBe('200\n');
});
