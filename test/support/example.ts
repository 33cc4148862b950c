import { execFile } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.js';

let folder: string | undefined;

/** The examples as JavaScript, beside the built package. tsx would take longer to load them than they run. */
function compiled(): string {
  if (folder) return folder;
  const dir = scratch();
  onTestFinished(() => (folder = undefined));
  for (const name of ['examples', 'package.json'])
    cpSync(name, join(dir, name), { recursive: true });
  for (const name of ['dist', 'node_modules'])
    symlinkSync(resolve(name), join(dir, name), 'junction');
  buildSync({ entryPoints: ['examples/**/*.ts'], outdir: join(dir, 'examples') });
  return (folder = join(dir, 'examples'));
}

/** Runs a program of examples/ against the built package. */
export const example = (name: string, args: string[] = [], env: Record<string, string> = {}) =>
  promisify(execFile)(process.execPath, [join(compiled(), `${name}.js`), ...args], {
    env: { ...process.env, ...env },
  });

export const linesOf = ({ stdout }: { stdout: string }) => stdout.trim().split('\n');
