import { spawn, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI =
  process.env.RXCRAWL_CLI ?? fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export interface Ran {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, read as JSON Lines. */
  lines(): Record<string, unknown>[];
}

interface Setting {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
  /** A command that runs the rest of its arguments, under some restriction. */
  under?: string[];
}

/** Starts the built command. It is killed when the test ends, if it is still running. */
export function start(
  args: string[],
  { cwd, input, env, under = [] }: Setting = {},
): { child: ChildProcess; done: Promise<Ran> } {
  const [program, ...rest] = [...under, process.execPath, CLI, ...args];
  const child = spawn(program, rest, { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {}).end(input);
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const lines = () => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  const done = new Promise<Ran>((resolve) =>
    child.on('close', (code) => resolve({ code, stdout, stderr, lines })),
  );
  return { child, done };
}

/** Runs the built command to its end. */
export const rxcrawl = (args: string[], setting?: Setting): Promise<Ran> =>
  start(args, setting).done;
