import { spawn, type ChildProcess } from 'node:child_process';
import { lookup } from 'node:dns/promises';

// Only getaddrinfo knows all that a system does for names: hosts files, search domains, a VPN's
// resolvers. Node calls it on half the threads of a pool whose size is fixed when the process starts,
// so two dead names would stop every lookup. The others go to helper processes with larger pools.

const OWN_LOOKUPS = 2;
const LOOKUPS_A_HELPER = 128;
const MAX_HELPERS = 8;

// IPv4 first: on a network whose IPv6 is broken, every new connection would wait for it.
const OPTIONS = { all: true, order: 'ipv4first' } as const;

/** It ends by a signal, since a plain exit would wait for the lookups that are under way. */
const HELPER_SCRIPT = `
  const { lookup } = require('node:dns/promises');
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('SIGINT', () => {});
  process.on('message', ({ id, hostname }) =>
    lookup(hostname, ${JSON.stringify(OPTIONS)})
      .then((found) => ({ id, addresses: found.map(({ address }) => address) }))
      .catch(({ code, message }) => ({ id, cause: code ?? message }))
      .then((reply) => process.send(reply, () => {})));`;

interface Reply {
  readonly id: number;
  readonly addresses?: readonly string[];
  readonly cause?: string;
}

/** Shared by all crawls of the process, as its threads are. */
let ownLookups = 0;

async function lookUpHere(hostname: string): Promise<readonly string[]> {
  ownLookups++;
  try {
    return (await lookup(hostname, OPTIONS)).map(({ address }) => address);
  } finally {
    ownLookups--;
  }
}

/** Asks the system for names, many at once. A crawl of one or two hosts starts no helper. */
export class SystemResolver {
  private readonly helpers: Helper[] = [];
  private isClosed = false;

  readonly resolve = async (hostname: string): Promise<readonly string[]> => {
    const reply = ownLookups < OWN_LOOKUPS ? undefined : await this.helper()?.ask(hostname);
    if (this.isClosed) throw new Error('the crawl is over');
    if (!reply) return lookUpHere(hostname);
    if (!reply.addresses) throw new Error(reply.cause);
    return reply.addresses;
  };

  close(): void {
    this.isClosed = true;
    for (const helper of this.helpers) helper.close();
  }

  /** Undefined where no process can be started, so that lookups take turns in this one. */
  private helper(): Helper | undefined {
    const [idlest] = this.helpers.filter(({ isAlive }) => isAlive).sort((a, b) => a.load - b.load);
    const isEnough = this.isClosed || this.helpers.length >= MAX_HELPERS;
    if (isEnough || (idlest && idlest.load < LOOKUPS_A_HELPER)) return idlest;
    try {
      this.helpers.push(new Helper());
      return this.helpers.at(-1);
    } catch {
      return idlest;
    }
  }
}

class Helper {
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (reply?: Reply) => void>();
  private asked = 0;

  constructor() {
    this.child = spawn(process.execPath, ['--input-type=commonjs', '--eval', HELPER_SCRIPT], {
      env: {
        ...process.env,
        UV_THREADPOOL_SIZE: String(2 * LOOKUPS_A_HELPER),
        ELECTRON_RUN_AS_NODE: '1',
      },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true,
    })
      .on('message', (reply: Reply) => {
        this.waiting.get(reply.id)?.(reply);
        this.waiting.delete(reply.id);
      })
      .on('error', () => this.close())
      .on('exit', () => this.close());
  }

  get load(): number {
    return this.waiting.size;
  }

  /** Gives undefined if the helper ends first. */
  ask(hostname: string): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      const id = this.asked++;
      this.waiting.set(id, resolve);
      if (this.child.connected) this.child.send({ id, hostname });
    });
  }

  close(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    if (this.child.pid !== undefined) this.child.kill('SIGKILL');
    for (const resolve of this.waiting.values()) resolve();
    this.waiting.clear();
  }
}
