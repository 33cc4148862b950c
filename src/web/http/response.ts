import { STATUS_CODES } from 'node:http';
import { memoryBody } from './body.js';
import type { Headers, HttpResponse } from './http.js';

/** A response that no server has sent, such as that for a file on disk. */
export function responseWith(
  status: number,
  headers: Headers = {},
  bytes: Buffer = Buffer.alloc(0),
): HttpResponse {
  return { status, statusText: STATUS_CODES[status] ?? '', headers, body: memoryBody(bytes) };
}
