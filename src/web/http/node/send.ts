import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import fetch from 'node-fetch';
import { messageOf, PageError } from '../../../errors.js';
import type { HttpRequest } from '../http.js';
import { withoutCredentials } from '../../url/url.js';
import { acceptEncoding } from './decompress.js';
import { badResponse, MAX_HEADER_BYTES } from './failure.js';
import { readHead, type Head } from './head.js';

export interface RawResponse {
  readonly head: Head;
  /** The body as it comes, still compressed. */
  readonly wire: Readable;
  /** Whether the last byte of the body is here already. */
  readonly arrived: boolean;
}

export interface Listener {
  /** The request is ready for its socket, and its headers can still be changed. */
  readonly prepare: (outgoing: ClientRequest) => void;
  readonly answer: (answer: RawResponse) => void;
  /** An error before any answer. Later ones come through `wire`. */
  readonly fail: (error: unknown) => void;
}

/** One call of node-fetch, with its faults mended. It is given a socket by `listener.prepare`. */
export function send(request: HttpRequest, secure: boolean, listener: Listener): void {
  let outgoing: ClientRequest | undefined;
  let message: IncomingMessage | undefined;
  let head: Head | undefined;

  function onResponse(incoming: IncomingMessage): void {
    message = incoming;
    try {
      head = readHead(incoming);
    } catch (error) {
      // Not from inside the parser, which is still at work on this socket.
      process.nextTick(listener.fail, error);
    }
    // node-fetch would copy the headers twice more, in time that grows with their number squared.
    incoming.headers = {};
    incoming.rawHeaders = [];
  }

  function onError(error: Error): void {
    if (!message) listener.fail(error);
    // Once the message is complete, an error is about surplus bytes, which browsers ignore.
    else if (!message.complete) message.destroy(error);
  }

  // node-fetch hides its ClientRequest from all but the agent.
  const agent = {
    keepAlive: true,
    protocol: secure ? 'https:' : 'http:',
    defaultPort: secure ? 443 : 80,
    addRequest(created: ClientRequest): void {
      outgoing = Object.assign(created, { maxHeaderSize: MAX_HEADER_BYTES });
      created.on('response', onResponse);
      listener.prepare(created);
    },
  };

  fetch(request.url, {
    method: request.method,
    headers: {
      ...request.headers,
      'accept-encoding': acceptEncoding(request.headers['accept-encoding']),
    },
    body: request.body,
    agent: agent as unknown as Agent,
    redirect: 'manual',
    compress: false,
    // As lenient as a browser: lines that end in a bare LF, a length beside chunks.
    insecureHTTPParser: true,
  }).then(
    ({ body }) => {
      if (head) listener.answer({ head, wire: body as Readable, arrived: !!message?.complete });
    },
    (error: unknown) => {
      const why = withoutCredentials(messageOf(error));
      listener.fail(new PageError('pipeline', `The request cannot be sent: ${why}`));
    },
  );

  // node-fetch's listeners throw away a whole body on a late error, and take a chunked body whose
  // end comes in pieces for a cut one. Node's parser knows when a body is complete.
  outgoing
    ?.removeAllListeners('error')
    .removeAllListeners('socket')
    .on('error', onError)
    .on('socket', () => request.onLeaving?.())
    .on('upgrade', (_message, socket) => {
      socket.destroy();
      listener.fail(badResponse('status 101 switches to another protocol'));
    });
}
