// A generated site of any size, on as many loopback hosts as wanted.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

/** Keeps a process's listeners and connections under the limit on open files. */
const HOSTS_PER_PROCESS = 2500;

export interface Shape {
  readonly hosts: number;
  readonly pagesPerHost: number;
  /** Links from a page to pages below it. */
  readonly fanOut: number;
  /** Milliseconds before each response. */
  readonly delay: number;
  /** Seconds after which the server stops, come what may. */
  readonly lifetime: number;
}

export interface Traffic {
  readonly pages: number;
  /** Requests for anything else, such as robots.txt. */
  readonly others: number;
  /** When the first request came, and when the last response went. */
  readonly firstAt: number;
  readonly lastAt: number;
}

export interface Site {
  readonly origins: readonly string[];
  /** What was served since the last reset. */
  traffic(then?: 'reset'): Promise<Traffic>;
}

export const pageUrl = (origin: string, n = 0): string => `${origin}/page/${n}.html`;

async function reply<T>(child: ChildProcess): Promise<T> {
  const [message] = await once(child, 'message', { signal: AbortSignal.timeout(60_000) }).catch(
    (cause: unknown) => {
      throw new Error('the generated site does not answer', { cause });
    },
  );
  return message as T;
}

export async function withSite<T>(shape: Shape, use: (site: Site) => Promise<T>): Promise<T> {
  const all = Array.from(
    { length: shape.hosts },
    (_, n) => `127.1.${Math.floor(n / 250)}.${(n % 250) + 1}`,
  );
  const servers = Array.from({ length: Math.ceil(all.length / HOSTS_PER_PROCESS) }, (_, n) => {
    const addresses = all.slice(n * HOSTS_PER_PROCESS, (n + 1) * HOSTS_PER_PROCESS);
    const args = [JSON.stringify({ ...shape, addresses })];
    const script = new URL('generated-server.ts', import.meta.url);
    return { addresses, child: fork(script, args, { serialization: 'advanced' }) };
  });
  const traffic = async (then?: 'reset'): Promise<Traffic> => {
    const shares = await Promise.all(
      servers.map(({ child }) => {
        child.send(then ?? 'tell');
        return reply<Traffic>(child);
      }),
    );
    return shares.reduce((a, b) => ({
      pages: a.pages + b.pages,
      others: a.others + b.others,
      firstAt: Math.min(a.firstAt, b.firstAt),
      lastAt: Math.max(a.lastAt, b.lastAt),
    }));
  };
  try {
    const ports = await Promise.all(servers.map(({ child }) => reply<number>(child)));
    const origins = servers.flatMap(({ addresses }, n) =>
      addresses.map((address) => `http://${address}:${ports[n]}`),
    );
    return await use({ origins, traffic });
  } finally {
    for (const { child } of servers) child.kill();
  }
}
