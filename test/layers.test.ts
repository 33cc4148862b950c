import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from './support/scratch.js';

/** The rules of lint/layers.js that a src/ of these files breaks, under the project's own settings. */
function brokenBy(files: Record<string, string>): string[] {
  const cwd = scratch();
  for (const path of ['.oxlintrc.json', 'lint', 'package.json'])
    cpSync(path, join(cwd, path), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'src', path)), { recursive: true });
    writeFileSync(join(cwd, 'src', path), text);
  }
  const args = [resolve('node_modules/oxlint/bin/oxlint'), '--format=json', 'src'];
  const { stdout } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  const { diagnostics } = JSON.parse(stdout) as { diagnostics: { code: string }[] };
  return diagnostics.flatMap(({ code }) => /^layers\((.*)\)/.exec(code)?.[1] ?? []);
}

const FORMS = [
  "import { x } from 'PATH';",
  "import type { X } from 'PATH';",
  "export { x } from 'PATH';",
  "export * from 'PATH';",
  "await import('PATH');",
  'await import(`PATH`);',
  "type X = import('PATH').X;",
];

const DOWNWARDS = [
  'cli',
  ...'commands terminal check pipeline operators frontier store web text'
    .split(' ')
    .map((folder) => `${folder}/a`),
  'errors',
];
const importOf = (from: string, to: string): Record<string, string> => ({
  [`${from}.ts`]: `import '${from.includes('/') ? '..' : '.'}/${to}.js';`,
});
const chain = (files: string[]): Record<string, string> =>
  Object.assign({}, ...files.slice(1).map((to, at) => importOf(files[at]!, to)));

test('each layer may import the next one down, and not the next one up', () => {
  expect(brokenBy(chain(DOWNWARDS))).toEqual([]);
  expect(brokenBy(chain(DOWNWARDS.toReversed()))).toEqual(
    DOWNWARDS.slice(1).map(() => 'direction'),
  );
});

test('every form of import counts', () => {
  const inEachForm = (file: string, path: string) =>
    Object.fromEntries(
      FORMS.map((form, at) => [`web/form${at}/${file}`, form.replace('PATH', path)]),
    );
  expect(brokenBy(inEachForm('a.ts', '../../store/b.js'))).toEqual(FORMS.map(() => 'direction'));
  expect(brokenBy({ ...inEachForm('a.ts', './b.js'), ...inEachForm('b.ts', './a.js') })).toEqual(
    FORMS.map(() => 'no-file-cycle'),
  );
});

test('the package’s own name is an entry point', () => {
  expect(brokenBy({ 'check/a.ts': "import 'rxcrawl';" })).toEqual(['direction']);
});

test('a new folder needs a layer', () => {
  expect(brokenBy(chain(['cli', 'utils/a']))).toEqual(['direction']);
});

test('features may import each other, but not in a cycle, even through different files', () => {
  const oneWay = { ...chain(['mcp/a', 'audit/a']), ...chain(['audit/b', 'analysis/a']) };
  expect(brokenBy(oneWay)).toEqual([]);
  expect(brokenBy({ ...oneWay, ...chain(['analysis/b', 'mcp/b']) })).toEqual(['no-feature-cycle']);
});
