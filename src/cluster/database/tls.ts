import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { messageOf, UsageError } from '../../errors.js';

/** `no-verify` is node-postgres's own word. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/** libpq's parameters that promise a protection which node-postgres lacks, each with the values that promise none. */
const UNSUPPORTED: Readonly<Record<string, readonly string[]>> = {
  sslcrl: [],
  sslcrldir: [],
  require_auth: [],
  requirepeer: [],
  sslcertmode: ['allow'],
  gssencmode: ['disable', 'prefer'],
};

interface Security {
  /** The ways to connect, in the order that psql tries them. */
  readonly choices: readonly (ConnectionOptions | false)[];
  readonly needsBinding: boolean;
}

/**
 * Takes the security parameters out of a URL. node-postgres would take most modes for `verify-full`,
 * never tries a second way, and ignores what it does not know.
 */
export function takeSecurity({ searchParams }: URL): Security {
  const take = (name: string): string | undefined => {
    const value =
      searchParams.get(name) ?? process.env[`PG${name.replaceAll('_', '').toUpperCase()}`];
    searchParams.delete(name);
    return value || undefined;
  };
  for (const [name, harmless] of Object.entries(UNSUPPORTED)) {
    const value = take(name);
    if (value && !harmless.includes(value))
      throw new UsageError(
        `rxcrawl cannot honour PostgreSQL's ${name}, so it does not connect while the URL or the environment sets that`,
      );
  }
  const binding = take('channel_binding') ?? 'prefer';
  if (!['disable', 'prefer', 'require'].includes(binding))
    throw new UsageError('channel_binding must be one of disable, prefer, require');
  const needsBinding = binding === 'require';
  const choices = tlsChoices(take).filter((tls) => tls || !needsBinding);
  if (choices.length === 0)
    throw new UsageError('channel_binding=require needs TLS, which sslmode=disable turns off');
  return { choices, needsBinding };
}

function tlsChoices(take: (name: string) => string | undefined): Security['choices'] {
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
  const mode =
    take('sslmode') ??
    (isStrict ? 'verify-full' : take('requiressl') === '1' ? 'require' : 'prefer');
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
    passphrase: take('sslpassword'),
    minVersion: take('ssl_min_protocol_version') as SecureVersion | undefined,
    maxVersion: take('ssl_max_protocol_version') as SecureVersion | undefined,
    rejectUnauthorized: ca !== undefined || mode === 'verify-full',
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  return mode === 'allow' ? [false, tls] : mode === 'prefer' ? [tls, false] : [tls];
}
