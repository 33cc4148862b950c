import { Socket } from 'node:net';
import type * as BullMq from 'bullmq';
import type Pg from 'pg';
import type { Pool } from 'pg';
import { codeOf, FatalError, messageOf, UsageError } from '../../errors.js';
import { optionalPeer } from '../../optional-peer.js';
import { boundClient, requireOwnSession } from './client.js';
import { clusterError, parseClusterUrl } from './cluster-url.js';
import { migrate } from './migrate.js';
import { takeSecurity } from './tls.js';

const CONNECT_WITHIN = 10_000;
/** A broken connection, a deadlock, a lock or a transaction timed out, too many clients, a restart. */
const TRANSIENT = /^(08|40|55P03|25P03|53300|57)/;
/** What BullMQ needs, whatever the server's defaults. A pooler would refuse these as start-up options. */
const SESSION = `SET search_path = bullmq; SET default_transaction_isolation = 'read committed'`;

const INSTALL =
  'a cluster needs two more packages. Install them beside rxcrawl: npm install bullmq@6 pg@8';

export const loadBullMq = (): Promise<typeof BullMq> => optionalPeer('bullmq', INSTALL);

/** A pool on a database whose tables are up to date. The caller ends it. */
export async function connectCluster(url: string, queryTimeout?: number): Promise<Pool> {
  const { default: pg } = await optionalPeer<{ default: typeof Pg }>('pg', INSTALL);
  const address = parseClusterUrl(url);
  const failures: unknown[] = [];
  const { choices, needsBinding } = takeSecurity(address);
  const Client = needsBinding ? boundClient(pg) : pg.Client;
  for (const ssl of choices) {
    let ownSession: Promise<void> | undefined;
    let socket: Socket | undefined;
    const login = {
      connectionString: address.href,
      ssl,
      application_name: 'rxcrawl',
      connectionTimeoutMillis: CONNECT_WITHIN,
    };
    const pool = new pg.Pool({
      ...login,
      Client,
      stream: () => (socket = new Socket()),
      query_timeout: queryTimeout,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_WITHIN,
      max: 5,
      // Statements that are given together share a round trip.
      pipeline: true,
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool does wait for it
      onConnect: async (client) => {
        // Unheard, a broken connection would end the process. The next query tells of it anyway.
        client.on('error', () => {});
        await (ownSession ??= requireOwnSession(client, new Client(login)));
        await client.query(SESSION);
      },
    }).on('error', () => {});
    try {
      await migrate(pool);
      return pool;
    } catch (error) {
      await pool.end();
      if (ownSession) throw clusterError(url, error);
      // pg leaves it open when it lacks a password, which would keep the process alive.
      socket?.destroy();
      failures.push(error);
      if (/timeout/.test(messageOf(error))) break;
    }
  }
  // That the server wants TLS, or has none, says less than why the other attempt failed.
  const isTelling = (error: unknown): boolean => !/support SSL|no encryption/.test(String(error));
  throw clusterError(url, failures.find(isTelling) ?? failures.at(-1));
}

/** Whether a statement that failed so may succeed if it is tried again. */
export function isTransient(error: unknown): boolean {
  if ([FatalError, UsageError, TypeError, RangeError].some((kind) => error instanceof kind)) {
    return false;
  }
  const isFromServer = error instanceof Error && 'severity' in error;
  return !isFromServer || TRANSIENT.test(codeOf(error) ?? '');
}
