import { constants } from 'node:crypto';
import { once } from 'node:events';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import {
  connect as connectTls,
  createSecureContext,
  type SecureContext,
  type SecureContextOptions,
} from 'node:tls';
import { isLiteral, withoutBrackets } from './dns.js';
import { connectFailure, handshakeFailure } from './failure.js';

export interface Endpoint {
  /** As `URL.hostname` gives it. */
  readonly hostname: string;
  readonly port: number;
  readonly secure: boolean;
}

/** How long one address is tried before the next. Node's 250 ms gives up on distant servers. */
const ADDRESS_ATTEMPT_MS = 2000;

/** `insecure` also accepts what old servers speak: TLS 1.0, weak keys and no secure renegotiation. */
const OUTDATED: SecureContextOptions = {
  minVersion: 'TLSv1',
  ciphers: 'DEFAULT:@SECLEVEL=0',
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
};

let strictContext: SecureContext | undefined;
let lenientContext: SecureContext | undefined;

export function endpointOf(url: URL): Endpoint {
  const secure = url.protocol === 'https:';
  return { hostname: url.hostname, port: Number(url.port || (secure ? 443 : 80)), secure };
}

export const authorityOf = ({ hostname, port }: Endpoint): string => `${hostname}:${port}`;

/** Connects to one of `addresses`, and to no other: the name is not resolved again. */
export async function openSocket(
  endpoint: Endpoint,
  addresses: readonly string[],
  signal: AbortSignal,
): Promise<Socket> {
  signal.throwIfAborted();
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, all);
  try {
    const socket = connect({
      host: withoutBrackets(endpoint.hostname),
      port: endpoint.port,
      lookup,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
      noDelay: true,
    });
    await once(watched(socket, signal), 'connect', { signal });
    return socket;
  } catch (error) {
    throw connectFailure(error, authorityOf(endpoint));
  }
}

export async function startTls(
  plain: Socket,
  endpoint: Endpoint,
  insecure: boolean,
  signal: AbortSignal,
): Promise<Socket> {
  signal.throwIfAborted();
  const { hostname } = endpoint;
  const socket = connectTls({
    socket: plain,
    host: withoutBrackets(hostname),
    servername: isLiteral(hostname) ? undefined : hostname.replace(/\.$/, ''),
    secureContext: insecure
      ? (lenientContext ??= createSecureContext(OUTDATED))
      : (strictContext ??= createSecureContext()),
    rejectUnauthorized: !insecure,
    ALPNProtocols: ['http/1.1'],
  });
  try {
    await once(watched(socket, signal), 'secureConnect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw handshakeFailure(error, authorityOf(endpoint), Boolean(socket.authorizationError));
  }
}

function watched(socket: Socket, signal: AbortSignal): Socket {
  signal.addEventListener('abort', () => socket.destroy());
  // An error that comes while no request holds the socket must not end the process.
  return socket.on('error', () => socket.destroy());
}
