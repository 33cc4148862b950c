import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { WORK } from './measure.js';

export const execute = (program: string, args: string[], cwd?: string): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe', timeout: 600_000 });

/** Fills a folder under bench/.work once. An attempt that was cut short is made again. */
export function provide(name: string, fill: (dir: string) => void): string {
  const dir = join(WORK, name);
  const mark = join(dir, '.complete');
  if (fs.existsSync(mark)) return dir;
  console.error(`Setting up ${name}`);
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir, { recursive: true });
  fill(dir);
  fs.writeFileSync(mark, '');
  return dir;
}

export const fromNpm = (name: string, packages: string[]): string =>
  provide(name, (dir) =>
    execute('npm', ['install', '--prefix', dir, '--ignore-scripts', '--no-audit', ...packages]),
  );

/** The folder whose `bin` has the program. */
export function fromCondaForge(name: string, version: string): string {
  const create = [
    'create',
    '-qy',
    '--override-channels',
    '-c',
    'conda-forge',
    `${name}=${version}`,
  ];
  return join(
    provide(`${name}-${version}`, (dir) =>
      execute('micromamba', [...create, '-p', join(dir, 'env')]),
    ),
    'env',
  );
}
