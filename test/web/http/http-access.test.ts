import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { proxyChooser } from '../../../src/web/http/node/proxy.js';
import { endpointOf } from '../../../src/web/http/node/socket.js';
import { serveProxy, serveSocks } from '../../support/proxy-server.js';
import { client, names } from '../../support/raw-client.js';
import { closedPort, serveRaw } from '../../support/raw-server.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/server.js';
import { certificate, serveTls } from '../../support/tls-server.js';

afterEach(() => vi.unstubAllEnvs());

async function sites() {
  const plain = await serve({ '*': 'plain' });
  const tls = await serveTls((request, response) =>
    response.end(request.headers['proxy-authorization'] ?? 'secure'),
  );
  return {
    http: `http://site.test:${new URL(plain.origin).port}/a?b`,
    https: `https://site.test:${tls.port}/`,
    tunnel: `CONNECT site.test:${tls.port}`,
  };
}

describe('HTTPS', () => {
  it('refuses an untrusted certificate, and has the remedy', async () => {
    const { origin } = await serveTls((_request, response) => response.end());
    await expect(client().get(`${origin}/`)).rejects.toMatchObject({
      kind: 'tls',
      message: expect.stringMatching(/self.signed/),
      remedy: 'insecure',
    });
  });

  it('accepts it when insecure, sends the name and keeps the socket', async () => {
    const server = await serveTls(({ socket }, response) =>
      response.end((socket as TLSSocket).servername),
    );
    const { text } = client({ insecure: true, resolve: names({ 'site.test': ['127.0.0.1'] }) });
    const url = `https://site.test:${server.port}/`;
    expect([await text(url), await text(url)]).toEqual(['site.test', 'site.test']);
    expect(server.sockets).toHaveLength(1);
  });

  it('tells a server that speaks no TLS from a bad certificate', async () => {
    const { port } = await serveRaw('HTTP/1.1 400 Bad Request\r\n\r\n');
    await expect(client().get(`https://127.0.0.1:${port}/`)).rejects.toMatchObject({
      kind: 'tls',
      message: expect.stringContaining('speak HTTPS'),
    });
  });

  it('trusts a known certificate for its own name, in a process that exits unclosed', async () => {
    const { port } = await serveTls((_request, response) => response.end());
    const authority = join(scratch(), 'ca.pem');
    writeFileSync(authority, (await certificate()).cert);
    const script = `
      import { nodeHttp } from './src/web/http/node/adapter.ts';
      const { http } = nodeHttp({ resolve: async () => ['127.0.0.1'] });
      for (const host of ['site.test', 'other.test', '127.0.0.1'])
        http({ url: 'https://' + host + ':${port}/', method: 'GET', headers: {}, maxSize: 9 }).subscribe({
          next: ({ status }) => console.log(host + ' ' + status),
          error: ({ kind }) => console.log(host + ' ' + kind),
        });`;
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['--import', 'tsx', '--input-type=module', '--eval', script],
      { env: { ...process.env, NODE_EXTRA_CA_CERTS: authority }, timeout: 50_000 },
    );
    const lines = stdout.trim().split('\n').sort();
    expect(lines).toEqual(['127.0.0.1 tls', 'other.test tls', 'site.test 200']);
  });
});

describe('a proxy', () => {
  it.each(['http', 'https'])('over %s forwards and tunnels, with a password', async (scheme) => {
    const { http, https, tunnel } = await sites();
    const proxy = await serveProxy({ login: 'me:p@ss', secure: scheme === 'https' });
    const { text } = client({ proxy: `${scheme}://me:p%40ss@${proxy.address}`, insecure: true });
    for (let n = 0; n < 2; n++) {
      expect([await text(http), await text(https)]).toEqual(['plain', 'secure']);
    }
    expect(proxy.seen).toEqual([`GET ${http}`, tunnel, `GET ${http}`]);
  });

  it('may speak SOCKS5', async () => {
    const { http, https } = await sites();
    const proxy = await serveSocks();
    const { text } = client({ proxy: `socks5://${proxy.address}`, insecure: true });
    expect([await text(http), await text(https)]).toEqual(['plain', 'secure']);
    expect(proxy.seen).toEqual(['site.test', 'site.test']);
  });

  it.each([
    ['http_proxy', 'https_proxy'],
    ['HTTP_PROXY', 'HTTPS_PROXY'],
    ['all_proxy', 'ALL_PROXY'],
  ])('is taken from %s and %s', async (...variables) => {
    const { http, https } = await sites();
    const proxy = await serveProxy({ login: 'me:pw' });
    for (const name of variables) vi.stubEnv(name, `me:pw@${proxy.address}`);
    const { text } = client({ insecure: true });
    expect([await text(http), await text(https)]).toEqual(['plain', 'secure']);
  });

  it.each([
    ['*', 'http://a.test/', true],
    ['b.test, A.test', 'http://www.a.test/', true],
    ['.a.test', 'http://a.test/', true],
    ['a.test,', 'http://nota.test./', false],
    ['a.test:81', 'http://a.test:81/', true],
    ['a.test:81', 'http://a.test/', false],
    ['10.0.0.0/8', 'http://10.1.2.3/', true],
    ['10.0.0.0/8,10.0.0.0/99', 'http://11.1.2.3/', false],
    ['::1', 'http://[::1]/', true],
  ])('with no_proxy=%s is skipped for %s: %s', (exceptions, url, skipped) => {
    vi.stubEnv('http_proxy', 'proxy.test:3128');
    vi.stubEnv('NO_PROXY', exceptions);
    expect(proxyChooser(undefined)(endpointOf(new URL(url))) === undefined).toBe(skipped);
  });

  it('is named when it fails, and its password is not', async () => {
    const { http, https } = await sites();
    const strict = await serveProxy({ login: 'me:right' });
    for (const address of [strict.address, `127.0.0.1:${await closedPort()}`, 'gone.test:3128']) {
      for (const url of [http, https]) {
        const error = await client({ proxy: `http://me:secret@${address}` })
          .get(url)
          .catch((failure) => failure);
        expect(error).toMatchObject({ kind: 'proxy', message: expect.stringContaining(address) });
        expect(error.message).not.toContain('secret');
      }
    }
  });

  it.each(['ftp://me:secret@proxy.test', 'http://me:12/secret@proxy.test', 'me:secret@'])(
    'is refused when it is %s',
    (proxy) => expect(() => client({ proxy })).toThrow(/^The proxy must(?!.*secret)/),
  );

  it.each(['http', 'https', 'socks5'])('that is silent over %s is let go', async (scheme) => {
    const silent = await serveRaw(() => {});
    const { request } = client({ proxy: `${scheme}://127.0.0.1:${silent.port}` });
    const subscription = request('https://site.test/').subscribe();
    await expect.poll(() => silent.requests.length, { timeout: 20_000 }).toBe(1);
    subscription.unsubscribe();
    await expect.poll(silent.open).toBe(0);
  });
});
