import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { messageOf, UsageError } from '../../errors.js';

/** `no-verify` is node-postgres's own word. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/**
 * Takes the TLS parameters out of a URL, and gives the ways to connect in the order that psql tries
 * them. node-postgres would take most modes for `verify-full`, and never tries a second way.
 */
export function takeTlsChoices({ searchParams }: URL): (ConnectionOptions | false)[] {
  const take = (name: string): string | undefined => {
    const value = searchParams.get(name) ?? process.env[`PG${name.toUpperCase()}`];
    searchParams.delete(name);
    return value || undefined;
  };
  const read = (path: string | undefined, usualName: string): string | undefined => {
    const usual = join(homedir(), '.postgresql', usualName);
    try {
      return path || existsSync(usual) ? readFileSync(path ?? usual, 'utf8') : undefined;
    } catch (error) {
      throw new UsageError(`cannot read a TLS file for PostgreSQL: ${messageOf(error)}`);
    }
  };
  const [root, cert, key, ssl] = ['sslrootcert', 'sslcert', 'sslkey', 'ssl'].map(take);
  const isStrict = root === 'system' || ssl === 'true' || ssl === '1';
  const mode = take('sslmode') ?? (isStrict ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw new UsageError(`sslmode must be one of ${MODES.join(', ')}`);
  if (mode === 'disable') return [false];

  const ca = root === 'system' || mode === 'no-verify' ? undefined : read(root, 'root.crt');
  // Anyone can get a certificate from a public authority, so only the name in it proves anything.
  if (!ca && mode !== 'verify-full' && (mode === 'verify-ca' || root === 'system')) {
    throw new UsageError(`sslmode=${mode} needs a file as sslrootcert. Or use sslmode=verify-full`);
  }
  const tls = {
    ca,
    cert: read(cert, 'postgresql.crt'),
    key: read(key, 'postgresql.key'),
    rejectUnauthorized: ca !== undefined || mode === 'verify-full',
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  return mode === 'allow' ? [false, tls] : mode === 'prefer' ? [tls, false] : [tls];
}
