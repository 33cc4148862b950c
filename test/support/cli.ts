import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readdirSync } from 'node:fs';
import { PassThrough, type Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import type { main as Main } from '../../src/main.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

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
  /** Properties for standard output and error, with which they pose as a terminal. */
  tty?: object;
}

async function outputOf(streams: Readable[], ended: Promise<number | null>): Promise<Ran> {
  const texts = ['', ''];
  streams.forEach((each, at) => each.setEncoding('utf8').on('data', (text) => (texts[at] += text)));
  const code = await ended;
  const [stdout, stderr] = texts;
  const lines = () => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { code, stdout, stderr, lines };
}

/**
 * Starts the built command as a process, for a test of signals, locks, limits or packaging. It is
 * killed when the test ends, if it is still running.
 */
export function start(
  args: string[],
  { cwd = home, input, env, under = [] }: Setting = {},
): { child: ChildProcess; done: Promise<Ran> } {
  const [program, ...rest] = [...under, process.execPath, CLI, ...args];
  const child = spawn(program, rest, { cwd, env: { ...process.env, ...lent?.hidden, ...env } });
  child.stdin.on('error', () => {}).end(input);
  return watched(child);
}

/** Collects a process's output, and kills it when the test ends. */
export function watched(child: ChildProcessWithoutNullStreams) {
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = once(child, 'close').then(([code]) => code);
  return { child, done: outputOf([child.stdout, child.stderr], ended) };
}

/** The bundle's own copy, as that is what users run, and it finds the compiled workers. */
async function builtMain(): Promise<typeof Main> {
  const chunks = new URL('../../dist/chunks/', import.meta.url);
  for (const name of readdirSync(chunks).filter((each) => each.startsWith('main-'))) {
    const { main } = await import(new URL(name, chunks).href);
    if (main) return main;
  }
  throw new Error('dist/chunks holds no main(). Run npm run build');
}

let loading: ReturnType<typeof builtMain> | undefined;

/** Calls the command in this process and its working folder. It is interrupted when the test ends. */
export function call(args: string[], { input, tty }: Pick<Setting, 'input' | 'tty'> = {}) {
  const [stdout, stderr] = [0, 1].map(() => Object.assign(new PassThrough(), tty));
  const stdin = new PassThrough().end(input);
  const io = Object.assign(new EventEmitter(), { env: process.env, stdin, stdout, stderr });
  const ended = (loading ??= builtMain()).then(async (main) => {
    const code = await main(args, Object.assign(io, { pid: 0, kill() {} }));
    const open = [stdout, stderr].filter((each) => !each.destroyed);
    await Promise.all(open.map((each) => once(each.end(), 'end')));
    return code;
  });
  const child = { stdout, stderr, kill: (signal = 'SIGTERM') => io.emit(signal) };
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return { child, done: outputOf([stdout, stderr], ended) };
}

const home = process.cwd();
/** The folder and variables that this process has taken on, and how many commands are using them. */
let lent: { key: string; users: number; hidden: NodeJS.ProcessEnv } | undefined;

/** Node and the loader read these only as a process starts. */
const AT_START = /^(NODE_|LD_|TMPDIR$)/;

/**
 * Runs the command with the folder and variables of a setting: in this process, unless that is busy with
 * those of another. Libraries read both from the process, so they cannot be handed over as arguments.
 */
export function begin(args: string[], setting: Setting = {}) {
  const { cwd = home, env = {}, under } = setting;
  const key = JSON.stringify([cwd, env]);
  const isBusy = lent && lent.key !== key;
  if (isBusy || under?.length || Object.keys(env).some((name) => AT_START.test(name)))
    return start(args, setting);

  const hidden = Object.fromEntries(Object.keys(env).map((name) => [name, process.env[name]]));
  const loan = (lent ??= { key, users: 0, hidden });
  loan.users++;
  process.chdir(cwd);
  Object.assign(process.env, env);
  const { child, done } = call(args, setting);
  function giveBack(): void {
    if (--loan.users > 0) return;
    lent = undefined;
    process.chdir(home);
    for (const [name, value] of Object.entries(loan.hidden)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
  return { child, done: done.finally(giveBack) };
}

/** Runs the command to its end. */
export const rxcrawl = (args: string[], setting?: Setting): Promise<Ran> =>
  begin(args, setting).done;
