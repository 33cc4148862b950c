import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { codeOf, messageOf, PageError } from '../../../errors.js';

/** The addresses of a host name, in the order in which to try them. */
export type Resolver = (hostname: string) => Promise<readonly string[]>;

const TTL_MS = 60_000;
const MAX_NAMES = 4096;
/** A request's timeout leaves the lookup out, so that has a limit of its own. */
const MAX_WAIT_MS = 30_000;

/** `::1` for `[::1]`, which is how a URL spells it. */
export const withoutBrackets = (hostname: string): string =>
  hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;

export const isLiteral = (hostname: string): boolean => isIP(withoutBrackets(hostname)) !== 0;

interface Lookup {
  readonly answer: Promise<readonly string[]>;
  /** `reported` is a failure that a request has met. */
  state: 'pending' | 'found' | 'failed' | 'reported';
  expires: number;
}

/** Remembers what a resolver says, and can ask it ahead of the request that needs the answer. */
export class NameCache {
  private readonly lookups = new LRUCache<string, Lookup>({ max: MAX_NAMES });
  private readonly timers = new Set<NodeJS.Timeout>();

  constructor(private readonly resolver: Resolver) {}

  /**
   * Answers with at least one address or fails with a `PageError`; an IP literal is its own answer.
   * A failure is forgotten at once, so that a retry asks again, unless `prefetch` has met it.
   */
  readonly resolve: Resolver = (hostname) => {
    if (isLiteral(hostname)) return Promise.resolve([withoutBrackets(hostname)]);
    const known = this.known(hostname);
    if (known?.state === 'failed') known.state = 'reported';
    if (known) return known.answer;
    const lookup = this.start(hostname);
    lookup.answer.catch(() => this.lookups.delete(hostname));
    return lookup.answer;
  };

  /** Settles when `resolve` can answer at once, and never fails. Undefined if it can already. */
  prefetch(hostname: string): Promise<unknown> | undefined {
    if (isLiteral(hostname)) return undefined;
    const known = this.known(hostname);
    if (known?.state === 'found' || known?.state === 'failed') return undefined;
    const lookup = known?.state === 'pending' ? known : this.start(hostname);
    return lookup.answer.catch(() => {});
  }

  close(): void {
    for (const timer of this.timers) clearTimeout(timer);
  }

  private known(hostname: string): Lookup | undefined {
    const lookup = this.lookups.get(hostname);
    return lookup && lookup.expires > performance.now() ? lookup : undefined;
  }

  private start(hostname: string): Lookup {
    const lookup: Lookup = { answer: this.ask(hostname), state: 'pending', expires: Infinity };
    const end = (state: Lookup['state']) => (): void => {
      lookup.state = state;
      lookup.expires = performance.now() + TTL_MS;
    };
    lookup.answer.then(end('found'), end('failed'));
    this.lookups.set(hostname, lookup);
    return lookup;
  }

  private async ask(hostname: string): Promise<readonly string[]> {
    let cause = 'it has no address';
    let timer!: NodeJS.Timeout;
    const late = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(`no answer within ${MAX_WAIT_MS / 1000} s`)),
        MAX_WAIT_MS,
      );
    });
    this.timers.add(timer);
    try {
      const addresses = await Promise.race([this.resolver(hostname), late]);
      if (addresses.length > 0) return addresses;
    } catch (error) {
      cause = codeOf(error) ?? messageOf(error);
    } finally {
      clearTimeout(timer);
      this.timers.delete(timer);
    }
    throw new PageError(
      'dns',
      `Cannot find the host ${hostname} (${cause}). Check its spelling and the network.`,
    );
  }
}
