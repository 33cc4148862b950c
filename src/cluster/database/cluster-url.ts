import { unescape } from 'node:querystring';
import { FatalError, UsageError } from '../../errors.js';
import { causeWithout } from '../failures.js';

export function parseClusterUrl(url: string): URL {
  if (/^postgres(ql)?:\/\//i.test(url) && URL.canParse(url)) return new URL(url);
  // Not quoted: there is no telling which part of it is the password.
  throw new UsageError(
    'the cluster must be a URL such as postgres://user:password@host:5432/database, with any ' +
      '"/", "?" or "#" in the password percent-encoded',
  );
}

/** The database's address with no user, password or parameters: fit to be shown and stored. */
export function clusterLabel(url: string): string {
  const { protocol, host, pathname, search, hash } = parseClusterUrl(url);
  // A password with a bare "/" in it is read as a port and a path.
  return /^[^=]*@/.test(pathname + search + hash)
    ? 'the given URL'
    : `${protocol}//${host}${pathname}`;
}

/** Any error of the database as one that ends the job, with no password in it. */
export function clusterError(url: string, error: unknown): FatalError | UsageError {
  if (error instanceof FatalError || error instanceof UsageError) return error;
  const { password, searchParams } = parseClusterUrl(url);
  const cause = causeWithout([password, unescape(password), searchParams.get('password')], error);
  const shown = /client password must be/.test(cause)
    ? 'it asks for a password. Give one in PGPASSWORD, or in the URL'
    : cause;
  return new FatalError(`cannot use PostgreSQL at ${clusterLabel(url)}: ${shown}`);
}

const MAX_LENGTH = 200;

/** A name may hold any printable text, as it goes into no SQL, queue name or path. */
export function crawlName(text: string): string {
  if (text !== '' && text.length <= MAX_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  throw new UsageError(`a crawl's name must be 1 to ${MAX_LENGTH} printable characters`);
}
