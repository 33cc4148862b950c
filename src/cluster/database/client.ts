// What a connection must be like, beyond what node-postgres sees to.
import type Pg from 'pg';
import type { ClientBase, ClientConfig } from 'pg';
import { UsageError } from '../../errors.js';

/**
 * A client that logs in only by SCRAM with channel binding. node-postgres uses that if the server offers
 * it, but would also give the password, or go on without one, to a server that does not.
 */
export const boundClient = ({ Client }: typeof Pg): typeof Pg.Client =>
  class extends Client {
    constructor(config?: string | ClientConfig) {
      super({
        ...(config as ClientConfig),
        password: (config as ClientConfig).password,
        enableChannelBinding: true,
      } as ClientConfig);
      const { connection } = this;
      const refuse = (): void =>
        void connection.stream.destroy(
          new UsageError(
            'channel_binding=require, but the server does not log in with channel binding',
          ),
        );
      connection
        .on('authenticationCleartextPassword', refuse)
        .on('authenticationMD5Password', refuse)
        .on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
          if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
        })
        .once('authenticationOk', refuse)
        .once('authenticationSASLFinal', () => connection.off('authenticationOk', refuse));
    }
  };

const backendOf = async (client: ClientBase): Promise<number> =>
  (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]!.pid;

/** Throws if a pooler lends this client's session to others between transactions. It sets nothing that could reach them. */
export async function requireOwnSession(client: ClientBase, other: Pg.Client): Promise<void> {
  const own = await backendOf(client);
  // A pooler makes up the process id that it tells its clients.
  if (own === (client as { processID?: number }).processID) return;
  try {
    await other.on('error', () => {}).connect();
    await other.query('BEGIN');
    const isOwn = (await backendOf(other)) !== own && (await backendOf(client)) === own;
    await other.query('ROLLBACK');
    if (isOwn) return;
  } finally {
    await other.end();
  }
  throw new UsageError(
    "the database's address is that of a pooler in transaction mode, such as PgBouncer, and a worker needs sessions of its own. Use the database's direct address, or a pool in session mode",
  );
}
