// Runs a program under GNU time, which counts every thread and works for any language.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
export const CLI = resolve(process.env.RXCRAWL_CLI ?? here('../../dist/cli.js'));
export const RXCRAWL = [process.execPath, CLI];
export const WORK = here('../.work');

export interface Cost {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

export interface Setting {
  /** Seconds after which the program is killed. */
  readonly limit?: number;
  readonly exitCodes?: readonly number[];
  readonly cwd?: string;
  /** Without a reader, standard output goes to /dev/null. */
  readonly read?: (stdout: Readable) => Promise<string>;
}

/** A proxy would take the requests off loopback. */
export const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name)),
);

export async function measure(
  command: readonly string[],
  { limit = 600, exitCodes = [0], cwd, read }: Setting = {},
): Promise<Cost & { stdout: string }> {
  const usage = join(fs.mkdtempSync(join(tmpdir(), 'rxcrawl-time-')), 'usage');
  const bound = ['timeout', '--foreground', '--signal=KILL', String(limit)];
  try {
    const start = performance.now();
    const child = spawn('time', ['-q', '-f', '%U %S %M', '-o', usage, ...bound, ...command], {
      stdio: ['ignore', read ? 'pipe' : 'ignore', 'pipe'],
      cwd,
      env,
    });
    const [[code], stderr, stdout = ''] = await Promise.all([
      once(child, 'close').catch((cause: unknown) => {
        throw new Error('cannot start GNU time (apt-get install time)', { cause });
      }),
      text(child.stderr!),
      read?.(child.stdout!),
    ]);
    const seconds = (performance.now() - start) / 1000;
    if (!exitCodes.includes(code as number)) {
      const end = seconds >= limit ? `was stopped after ${limit} s` : `ended with ${code}`;
      throw new Error(`${command.join(' ')} ${end}\n${stderr.slice(-1000)}`.trim());
    }
    const [user, system, kibibytes] = fs.readFileSync(usage, 'utf8').split(' ').map(Number);
    return { stdout, seconds, cpuSeconds: user! + system!, megabytes: (kibibytes! * 1024) / 1e6 };
  } finally {
    fs.rmSync(join(usage, '..'), { recursive: true, force: true });
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}
