import { spawnSync } from 'node:child_process';
import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from './support/scratch.js';

const root = fileURLToPath(new URL('..', import.meta.url));

function tsc(...args: string[]) {
  const bin = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], {
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

test('the published declarations are valid, and type a pipeline stage by stage', () => {
  const dir = scratch();
  const clean = { status: 0, output: '' };

  // Beside the package's own package.json, 'rxcrawl' resolves through its exports.
  copyFileSync(join(root, 'package.json'), join(dir, 'package.json'));
  copyFileSync(join(root, 'test/types/usage.ts'), join(dir, 'usage.ts'));
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'), 'junction');

  const build = {
    extends: join(root, 'tsconfig.json'),
    include: [],
    files: ['index', 'testing'].map((entry) => join(root, `src/${entry}.ts`)),
  };
  writeFileSync(join(dir, 'build.json'), JSON.stringify(build));
  expect(
    tsc('-p', join(dir, 'build.json'), '--emitDeclarationOnly', '--outDir', join(dir, 'dist')),
  ).toEqual(clean);

  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: false,
  };
  writeFileSync(
    join(dir, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, files: ['usage.ts'] }),
  );
  expect(tsc('-p', dir)).toEqual(clean);
});
