import type { RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { generate } from 'selfsigned';
import { listen } from './raw-server.js';

let made: Promise<{ key: string; cert: string }> | undefined;

/** A self-signed certificate for `site.test`. */
export const certificate = () =>
  (made ??= generate([{ name: 'commonName', value: 'site.test' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'site.test' }] }],
  }).then((pems) => ({ key: pems.private, cert: pems.cert })));

export async function serveTls(handler: RequestListener) {
  const listening = await listen(createServer(await certificate(), handler));
  return { ...listening, origin: `https://127.0.0.1:${listening.port}` };
}
