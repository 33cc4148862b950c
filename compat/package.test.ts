import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cliOf, today, type Cli } from './cli.js';
import { pagesOf } from './contents.js';
import { folderOf, RELEASES, ROOT } from './releases.js';

/** What the examples import besides rxcrawl. */
const EXAMPLES_NEED = ['rxjs', 'sirv', 'vitest'];

const COMPILER_OPTIONS = { strict: true, module: 'nodenext', target: 'es2023', types: ['node'] };

/** Flags that are gone, each with its upgrade step in the changelog. */
const REMOVED_FLAGS = ['search --near', 'check --markdown', 'check --assets', 'check --asset-host'];

const manifestOf = (dir: string) => JSON.parse(fs.readFileSync(join(dir, 'package.json'), 'utf8'));

const needsArguments = (example: string): boolean =>
  fs.readFileSync(example, 'utf8').includes('process.argv');

function node(cwd: string, ...args: string[]): string {
  const options = { cwd, encoding: 'utf8', timeout: 120_000 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  expect(status, `node ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** Installs today's packed package as a user would, but at the versions of today's lock file. */
function install(project: string): void {
  const npm = (cwd: string, ...args: string[]): string =>
    execFileSync('npm', [...args, '--ignore-scripts', '--loglevel=error'], {
      cwd,
      encoding: 'utf8',
    });
  const tarball = npm(ROOT, 'pack', '--pack-destination', project).trim();
  const { devDependencies } = manifestOf(ROOT);
  const others = EXAMPLES_NEED.map((name) => `${name}@${devDependencies[name]}`);
  fs.copyFileSync(join(ROOT, 'package-lock.json'), join(project, 'package-lock.json'));
  npm(project, 'install', '--prefer-offline', '--no-audit', `./${tarball}`, ...others);
  // The demo starts the command from ../../dist.
  fs.symlinkSync(join(project, 'node_modules/rxcrawl/dist'), join(project, 'dist'), 'junction');
}

describe.each(RELEASES)('programs written for %s', (release) => {
  const [released, source] = [cliOf(release), folderOf(release)];
  let project: string;

  function compile(include: string[], options: object): void {
    const compilerOptions = { ...COMPILER_OPTIONS, ...options };
    fs.writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include }));
    node(project, join(ROOT, 'node_modules/typescript/bin/tsc'));
  }

  beforeAll(() => {
    project = fs.mkdtempSync(join(tmpdir(), 'rxcrawl-compat-'));
    fs.writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    for (const folder of ['examples', 'test/types'])
      fs.cpSync(join(source, folder), join(project, folder), { recursive: true });
    install(project);
  });
  afterAll(() => fs.rmSync(project, { recursive: true, force: true }));

  test('keep their types', () => compile(['test/types'], { noEmit: true, skipLibCheck: false }));

  test('find every export', () => {
    for (const path of Object.keys(manifestOf(source).exports)) {
      const script = `console.log(Object.keys(await import('rxcrawl${path.slice(1)}')).join())`;
      const [before, now] = [source, project].map((cwd) =>
        node(cwd, '--input-type=module', '-e', script).trim().split(','),
      );
      expect(now).toEqual(expect.arrayContaining(before!));
    }
  });

  test('find every command and flag', async () => {
    const overview = (await released.run('--help')).split('Options:')[0]!;
    const commands = overview.match(/(?<=^ {2}rxcrawl )\w+/gm)!;
    expect(commands).toContain('crawl');
    for (const command of commands) {
      const flagsOf = async (cli: Cli) =>
        (await cli.run(command, '--help')).match(/(?<=^ +(-\w, )?)--?\w[\w-]*/gm)!;
      const [before, now] = await Promise.all([flagsOf(released), flagsOf(today)]);
      const kept = before.filter((flag) => !REMOVED_FLAGS.includes(`${command} ${flag}`));
      expect(now, command).toEqual(expect.arrayContaining(kept));
    }
    const changelog = fs.readFileSync(join(ROOT, 'CHANGELOG.md'), 'utf8');
    for (const removed of REMOVED_FLAGS) expect(changelog).toContain(`\`${removed}\``);
  });

  test("pass that release's own tests of its examples, on today's build", () => {
    const tests = join(project, 'release');
    for (const name of ['examples', 'test', 'src', 'package.json', 'vitest.config.ts'])
      fs.cpSync(join(source, name), join(tests, name), { recursive: true });
    for (const name of ['dist', 'node_modules'])
      fs.symlinkSync(join(ROOT, name), join(tests, name), 'junction');
    node(tests, 'node_modules/vitest/vitest.mjs', 'run', 'test/examples.test.ts');
  });

  describe('among its examples, once compiled', () => {
    beforeAll(() => compile(['examples'], { skipLibCheck: true }));

    test('print the same lines', () => {
      const printed = (cwd: string, extension: string, ...flags: string[]): string[] =>
        fs
          .readdirSync(join(source, 'examples'))
          .filter((name) => /(?<!\.test)\.ts$/.test(name))
          .filter((name) => !needsArguments(join(source, 'examples', name)))
          .map((name) => node(cwd, ...flags, `examples/${name.replace(/ts$/, extension)}`))
          .flatMap((output) => output.split('\n').filter(Boolean).toSorted());
      const before = printed(source, 'ts', '--import', 'tsx');
      expect(before).not.toEqual([]);
      expect(printed(project, 'js')).toEqual(before);
    });

    test('pass their marble tests', () => {
      node(project, 'node_modules/vitest/vitest.mjs', 'run', '.test.js');
    });

    test('crawl the demo site alike', async () => {
      const [before, now] = [join(project, 'before'), join(project, 'now')];
      node(source, '--import', 'tsx', 'examples/demo/main.ts', '--dir', before);
      node(project, 'examples/demo/main.js', '--dir', now);
      // The demo's port may differ from run to run, and it is part of each URL and file name.
      const portless = async (cli: Cli, dir: string) =>
        JSON.parse(JSON.stringify(await pagesOf(cli, dir)).replaceAll(/(?<=0\.1[:+])\d+/g, ''));
      const pages = await portless(released, before);
      expect(pages.records).not.toEqual([]);
      expect(await portless(today, now)).toMatchObject(pages);
    });
  });
});
