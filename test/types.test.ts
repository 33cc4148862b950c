import { spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { publicTypes } from './support/public-types.js';
import { scratch } from './support/scratch.js';

const root = fileURLToPath(new URL('..', import.meta.url));

function tsc(...args: string[]) {
  const bin = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], {
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

const clean = { status: 0, output: '' };

/** A folder with the package as it is published, but with declarations only. */
function declaredPackage(...flags: string[]): string {
  const dir = scratch();

  // Beside the package's own package.json, 'rxcrawl' resolves through its exports.
  copyFileSync(join(root, 'package.json'), join(dir, 'package.json'));
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'), 'junction');

  const build = {
    extends: join(root, 'tsconfig.json'),
    include: [],
    files: ['index', 'testing'].map((entry) => join(root, `src/${entry}.ts`)),
  };
  writeFileSync(join(dir, 'build.json'), JSON.stringify(build));
  // The build has checked src/ already.
  const output = ['--emitDeclarationOnly', '--noCheck', '--outDir', join(dir, 'dist'), ...flags];
  expect(tsc('-p', join(dir, 'build.json'), ...output)).toEqual(clean);
  return dir;
}

test("the published declarations type a pipeline stage by stage, and a program's own exports", () => {
  // A program of its own, which can reach the package only through its exports.
  const published = declaredPackage();
  const dir = join(published, 'program');
  for (const part of ['package.json', 'dist'])
    cpSync(join(published, part), join(dir, 'node_modules/rxcrawl', part), { recursive: true });
  writeFileSync(join(dir, 'package.json'), '{ "type": "module" }');
  copyFileSync(join(root, 'test/types/usage.ts'), join(dir, 'usage.ts'));
  cpSync(join(root, 'examples'), join(dir, 'examples'), { recursive: true });
  const compilerOptions = {
    strict: true,
    declaration: true,
    outDir: 'out',
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: false,
  };
  writeFileSync(
    join(dir, 'tsconfig.json'),
    JSON.stringify({
      compilerOptions,
      include: ['usage.ts', 'examples'],
      exclude: ['**/*.test.ts'],
    }),
  );
  expect(tsc('-p', dir)).toEqual(clean);
});

test('the public types are as last reviewed (`npm run types:update` accepts a change)', async () => {
  const types = await publicTypes(declaredPackage('--removeComments'));
  await expect(types).toMatchFileSnapshot('types/public.txt');
});
