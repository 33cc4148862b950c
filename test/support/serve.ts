import { once } from 'node:events';
import { call, start } from './cli.js';

/** Runs `rxcrawl serve` on a free port until the test ends. */
export async function startServe(dir: string, under?: string[]) {
  const args = ['serve', '--dir', dir, '--port', '0'];
  const running = under?.length ? start(args, { under }) : call(args);
  const [line] = await Promise.race([
    once(running.child.stdout!, 'data'),
    running.done.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { ...running, origin: new URL(line).origin };
}
