import { createServer } from 'node:net';
import type { TestContext } from 'vitest';

/** Linux and Windows have all of 127.0.0.0/8. macOS has only 127.0.0.1, until it is given aliases. */
export const canListenOn = (address: string): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(0, address, () => server.close(() => resolve(true)));
  });

export const running: { test?: TestContext } = {};

/** Skips the running test if this machine lacks the address. */
export async function needAddress(address: string): Promise<void> {
  if (address === '127.0.0.1' || process.env.RXCRAWL_ALL_TESTS) return;
  if (!(await canListenOn(address))) running.test?.skip(`this machine has no ${address}`);
}
