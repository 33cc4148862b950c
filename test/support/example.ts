import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program of examples/ against the built package. */
export const example = (name: string, args: string[] = [], env: Record<string, string> = {}) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', `examples/${name}.ts`, ...args], {
    env: { ...process.env, ...env },
  });

export const linesOf = ({ stdout }: { stdout: string }) => stdout.trim().split('\n');
