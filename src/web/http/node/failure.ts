import { codeOf, messageOf, PageError, type FailureKind } from '../../../errors.js';
import { count } from '../../../text/format/figures.js';

export const MAX_HEADER_BYTES = 256 * 1024;

const CONNECT_FAILURES: Readonly<Record<string, readonly [FailureKind, string]>> = {
  ECONNREFUSED: ['refused', 'refused the connection. Is the server running, and on this port?'],
  ETIMEDOUT: ['timeout', 'did not answer the attempt to connect.'],
  ECONNRESET: ['reset', 'reset the connection.'],
  EMFILE: ['unreachable', 'cannot be reached: too many open files.'],
};

/** No authority that Node knows has signed the certificate. */
const UNKNOWN_ISSUER = /SELF_SIGNED|UNABLE_TO_GET_ISSUER|UNABLE_TO_VERIFY_LEAF/;
const OUTDATED_TLS =
  /LEGACY_RENEGOTIATION|UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|KEY_TOO_SMALL|WRONG_SIGNATURE_TYPE/;

const causeOf = (error: unknown): string => codeOf(error) ?? messageOf(error);

/** OpenSSL and the HTTP parser keep the readable part of an error in `reason`. */
const reasonOf = (error: unknown): string =>
  error instanceof Error && 'reason' in error && typeof error.reason === 'string'
    ? error.reason
    : messageOf(error);

export function connectFailure(error: unknown, host: string): PageError {
  const cause = causeOf(error);
  const [kind, what] = CONNECT_FAILURES[cause] ?? ['unreachable', `cannot be reached (${cause}).`];
  return new PageError(kind, `${host} ${what}`, { cause: error });
}

export function handshakeFailure(error: unknown, host: string, untrusted: boolean): PageError {
  const reason = reasonOf(error).trim();
  if (untrusted) {
    const authority = UNKNOWN_ISSUER.test(causeOf(error))
      ? " If your company's own authority signed it, set NODE_EXTRA_CA_CERTS to that authority's PEM file."
      : '';
    return new PageError(
      'tls',
      `The certificate of ${host} is not trusted (${reason}).${authority}`,
      { remedy: 'insecure', cause: error },
    );
  }
  if (OUTDATED_TLS.test(causeOf(error))) {
    return new PageError('tls', `${host} speaks only an outdated form of TLS (${reason}).`, {
      remedy: 'insecure',
    });
  }
  if (codeOf(error) === 'ECONNRESET') {
    return new PageError('reset', `${host} closed the connection during the TLS handshake.`);
  }
  return new PageError('tls', `No TLS connection to ${host} (${reason}). Does it speak HTTPS?`);
}

/** For an error between the request and the end of the response's headers. */
export function responseFailure(error: unknown): PageError {
  if (error instanceof PageError) return error;
  const cause = causeOf(error);
  if (cause === 'HPE_HEADER_OVERFLOW') {
    return badResponse(`its headers are larger than ${MAX_HEADER_BYTES / 1024} KB`);
  }
  if (cause.startsWith('HPE_')) return badResponse(`it is not valid HTTP (${reasonOf(error)})`);
  if (cause.startsWith('ERR_SSL_')) {
    return new PageError('tls', `The server ended the TLS connection (${reasonOf(error)}).`);
  }
  return new PageError('reset', `The connection was closed before any answer (${cause}).`);
}

/** For an error while the body is read or unpacked. */
export function bodyFailure(error: unknown): PageError {
  if (error instanceof PageError) return error;
  const cause = causeOf(error);
  if (cause === 'Z_BUF_ERROR') {
    return new PageError('truncated', 'The compressed body stops before its end.');
  }
  if (cause.startsWith('HPE_')) return badResponse(`its chunks are malformed (${reasonOf(error)})`);
  if (/^(Z_|ERR__ERROR_|ERR_BROTLI)/.test(cause)) {
    return badResponse(`its body does not match its Content-Encoding (${messageOf(error)})`);
  }
  return new PageError('truncated', 'The connection was closed before the end of the body.');
}

export const badResponse = (why: string): PageError =>
  new PageError('bad-response', `The server's answer cannot be used: ${why}.`);

export const tooLarge = (maxSize: number): PageError =>
  new PageError('too-large', `The body is larger than ${count(maxSize)} bytes.`, {
    remedy: 'maxSize',
  });

export const proxyRefusal = (proxy: string, status: number | undefined): PageError =>
  status === 407
    ? new PageError('proxy', `The proxy ${proxy} wants a valid user name and password (407).`, {
        remedy: 'proxyLogin',
      })
    : new PageError(
        'proxy',
        `The proxy ${proxy} answered ${status} when asked to connect to the site.`,
      );
