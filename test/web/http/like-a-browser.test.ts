import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { rxcrawl } from '../../support/cli.js';
import { client, names } from '../../support/raw-client.js';
import { listen, rawHead, serveRaw } from '../../support/raw-server.js';
import { scratch } from '../../support/scratch.js';
import { links, reply, serve } from '../../support/server.js';
import { certificate, serveTls } from '../../support/tls-server.js';
import { crawlSite } from '../../support/web.js';

describe('heads', () => {
  const LENGTH = 'Content-Length: 2';
  test.each([
    [[LENGTH, LENGTH], {}],
    [['Content-Length: 2, 2'], { 'content-length': '2' }],
    [['Content-Length : 2', 'X-A : a'], { 'x-a': 'a' }],
    [['no colon', ': no name', 'two words: x', 'X-A: a', ' b', LENGTH], { 'x-a': 'a b' }],
    [
      [LENGTH, 'Content-Type: text/plain', 'Content-Type: text/html'],
      { 'content-type': 'text/html' },
    ],
    [
      [LENGTH, 'Content-Type: text/html; charset=gbk, text/html, */*'],
      { 'content-type': 'text/html; charset=gbk' },
    ],
    [[LENGTH, 'Content-Type: text/html; a="b,c/d"'], { 'content-type': 'text/html; a="b,c/d"' }],
  ])('%j loads, twice on one socket', async (lines, headers) => {
    const server = await serveRaw((socket) => socket.write(`${rawHead('200 OK', ...lines)}hi`));
    const { get, text } = client();
    expect((await get(`${server.origin}/`)).headers).toMatchObject(headers);
    expect(await text(`${server.origin}/`)).toBe('hi');
    expect(server.sockets).toHaveLength(1);
  });

  test('one that drips in after early hints is mended, and its body is not', async () => {
    const body = 'a\r\nb : c\r\n\r\n';
    const whole = rawHead('103 Early Hints', 'Link : x') + rawHead('200 OK', 'X-A : a') + body;
    const server = await serveRaw(async (socket) => {
      for (const character of whole) await sleep(1, socket.write(character));
      socket.end();
    });
    expect(await client().text(`${server.origin}/`)).toBe(body);
  });

  test('lengths that differ are refused', async () => {
    const server = await serveRaw(`${rawHead('200 OK', LENGTH, 'Content-Length: 1')}hi`);
    await expect(client().get(`${server.origin}/`)).rejects.toMatchObject({ kind: 'bad-response' });
  });
});

describe('codings', () => {
  const kit = gzipSync(randomBytes(10_000));
  test.each([
    ['kit.tar.gz', 'application/x-tar', 'x-gzip', kit],
    ['kit.tar.gz', 'application/octet-stream', 'gzip', kit],
    ['kit.tar.gz', 'application/gzip', 'gzip', gzipSync(kit)],
  ])('%s as %s in %s is saved as published', async (name, type, coding, sent) => {
    const route = reply(200, sent, { 'content-type': type, 'content-encoding': coding });
    const { dir, events } = await crawlSite({ [`/${name}`]: route }, {}, `/${name}`);
    const { file } = events[0] as { file: string };
    expect(file).toMatch(/\/kit\.tar\.gz$/);
    expect(readFileSync(join(dir, file)).equals(kit)).toBe(true);
  });

  test('a page about a gzip file is unpacked', async () => {
    const server = await serve({
      '*': reply(200, gzipSync('Hello'), { 'content-encoding': 'gzip' }),
    });
    expect(await client().text(`${server.origin}/kit.tar.gz`)).toBe('Hello');
  });

  test('a transfer coding is undone', async () => {
    const server = await serve({
      '/': reply(200, gzipSync('Hello'), { 'transfer-encoding': 'gzip, chunked' }),
    });
    expect(await client().text(`${server.origin}/`)).toBe('Hello');
  });

  test.each([
    ['gzip, deflate, br, zstd', 'gzip, deflate, br'],
    ['zstd;q=1, GZIP;q=0.5, *', 'GZIP;q=0.5'],
    ['zstd', 'identity'],
  ])('Accept-Encoding: %s is sent as %s', async (given, sent) => {
    const { server } = await crawlSite({ '/': '' }, { headers: { 'Accept-Encoding': given } });
    expect(server.requests.at(-1)!.headers['accept-encoding']).toBe(sent);
  });
});

describe('cookies', () => {
  test.each([
    ['sid=new', '/a', 'theme=dark; sid=new'],
    ['sid=; Max-Age=0', '/a', 'theme=dark'],
    ['sid=new; Path=/other', '/a', 'sid=old; theme=dark'],
    ['x=1; Path=/My%20Site/', '/My%20Site/a', 'sid=old; theme=dark; x=1'],
  ])('after Set-Cookie: %s, %s gets %s', async (set, path, sent) => {
    const routes = { '/': reply(200, links(path), { 'set-cookie': set }), '*': '' };
    const { server } = await crawlSite(routes, { headers: { Cookie: 'sid=old; theme=dark' } });
    expect(server.requests.at(-1)).toMatchObject({ path, headers: { cookie: sent } });
  });
});

describe('TLS', () => {
  test('a server without secure renegotiation is named as such, and insecure goes on with it', async () => {
    // Node cannot be such a server, so this is only its hello: TLS 1.2, with no extension.
    const hello = `160303002a020000260303${'ab'.repeat(32)}00c02f00`;
    const { port } = await serveRaw(
      (socket) => socket.writable && socket.end(Buffer.from(hello, 'hex')),
    );
    const url = `https://127.0.0.1:${port}/`;
    await expect(client().get(url)).rejects.toMatchObject({
      message: expect.stringContaining('legacy renegotiation'),
      remedy: 'insecure',
    });
    await expect(client({ insecure: true }).get(url)).rejects.toThrow(
      /closed the connection during/,
    );
  });

  test('TLS 1.0 is fetched only with insecure', async () => {
    const old = {
      minVersion: 'TLSv1',
      maxVersion: 'TLSv1',
      ciphers: 'DEFAULT:@SECLEVEL=0',
    } as const;
    const { port } = await listen(
      createServer({ ...(await certificate()), ...old }, reply(200, 'Hello')),
    );
    const url = `https://127.0.0.1:${port}/`;
    await expect(client().get(url)).rejects.toMatchObject({
      message: expect.stringContaining('outdated form of TLS'),
      remedy: 'insecure',
    });
    expect(await client({ insecure: true }).text(url)).toBe('Hello');
  });

  test('an unknown authority brings up NODE_EXTRA_CA_CERTS, and a wrong name does not', async () => {
    const { port, origin } = await serveTls(reply(200));
    const { get } = client({ resolve: names({ 'site.test': ['127.0.0.1'] }) });
    await expect(get(`https://site.test:${port}/`)).rejects.toThrow(/NODE_EXTRA_CA_CERTS/);

    const pem = join(scratch(), 'ca.pem');
    writeFileSync(pem, (await certificate()).cert);
    const { stderr } = await rxcrawl(['get', origin], { env: { NODE_EXTRA_CA_CERTS: pem } });
    expect(stderr).toMatch(/is not trusted/);
    expect(stderr).not.toMatch(/NODE_EXTRA_CA_CERTS/);
  });
});
