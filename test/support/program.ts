import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const findProgram = (name: string, ...otherDirs: string[]): string | undefined =>
  [...(process.env.PATH ?? '').split(delimiter), ...otherDirs]
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));

/** Waits for its input to end, which it does even if this process is killed. */
const KEEPER = `trap '' INT TERM HUP; "$@" & read -r _; kill -9 $!; wait`;

/** Runs a server until the function that it returns is called, or this process ends. */
export function runServer(command: string[], options: SpawnOptions): () => Promise<unknown> {
  const keeper = spawn('sh', ['-c', KEEPER, 'sh', ...command], {
    ...options,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(keeper, 'exit');
  return () => {
    keeper.stdin!.end();
    return exited;
  };
}

/** Tries until a server that is starting answers. */
export async function untilUp(ask: () => Promise<unknown>): Promise<unknown> {
  for (const deadline = Date.now() + 60_000; ;) {
    try {
      return await ask();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
}
