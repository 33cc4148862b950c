import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { client } from '../../support/raw-client.js';
import { rawHead, serveRaw } from '../../support/raw-server.js';
import { scratch } from '../../support/scratch.js';
import { file, reply, serve, type Handler } from '../../support/server.js';

const MB = 1024 * 1024;
const page = Buffer.from(Array.from({ length: 40_000 }, (_, n) => `<p>${n}`).join(''));
const urlOf = async (handler: Handler) => `${(await serve({ '/': handler })).origin}/`;
const coded = (coding: string, body: Buffer) =>
  urlOf(reply(200, body, { 'content-encoding': coding }));

const endless: Handler = (_request, response) => {
  const pour = () => response.write(Buffer.alloc(MB, 'x'));
  response.on('drain', pour);
  pour();
};

describe.each([
  ['gzip', gzipSync(page)],
  ['X-GZIP', gzipSync(page)],
  ['deflate', deflateSync(page)],
  ['deflate', deflateRawSync(page)],
  ['br', brotliCompressSync(page)],
  ['deflate, identity, gzip', gzipSync(deflateRawSync(page))],
])('Content-Encoding: %s (%#)', (coding, packed) => {
  it('is undone', async () => {
    expect(await client().text(await coded(coding, packed))).toBe(page.toString());
  });

  it('fails when cut in half', async () => {
    const url = await coded(coding, packed.subarray(0, packed.length / 2));
    await expect(client().get(url)).rejects.toMatchObject({ kind: 'truncated' });
  });

  it('fails on bytes of another kind', async () => {
    const url = await coded(coding, Buffer.alloc(100, 0xff));
    await expect(client().get(url)).rejects.toMatchObject({ kind: 'bad-response' });
  });

  it('gives its first bytes', async () => {
    const url = await coded(coding, packed);
    expect(await client().text(url, { firstBytes: 8 })).toBe('<p>0<p>1');
  });
});

describe('codings', () => {
  it('are ignored when they name no compression', async () => {
    expect(await client().text(await coded('UTF-8', Buffer.from('hi')))).toBe('hi');
  });

  it.each(['zstd', 'gzip,'.repeat(6)])('are refused: %s', async (coding) => {
    const url = await coded(coding, gzipSync('hi'));
    await expect(client().get(url)).rejects.toMatchObject({ kind: 'bad-response' });
  });

  it('leave the socket fit for the next request', async () => {
    const body = gzipSync(page);
    const head = rawHead('200 OK', 'Content-Encoding: gzip', `Content-Length: ${body.length}`);
    const server = await serveRaw((socket) =>
      socket.write(Buffer.concat([Buffer.from(head), body])),
    );
    const { get } = client();
    for (let n = 0; n < 3; n++) await get(`${server.origin}/`);
    expect(server.sockets).toHaveLength(1);
  });

  it.each([
    ['HEAD', '200 OK', 999],
    ['GET', '204 No Content', 999],
    ['GET', '304 Not Modified', 999],
    ['GET', '200 OK', 0],
  ] as const)('may be named on the empty body of %s %s', async (method, status, length) => {
    const head = rawHead(status, 'Content-Encoding: gzip', `Content-Length: ${length}`);
    const { origin } = await serveRaw((socket) => socket.write(head));
    expect(await client().text(`${origin}/`, { method, maxSize: 10 })).toBe('');
  });
});

describe('the size limit', () => {
  const tooLarge = {
    kind: 'too-large',
    message: expect.stringContaining('larger than'),
    remedy: 'maxSize',
  };

  it('is exact', async () => {
    const url = await urlOf(reply(200, '12345'));
    expect(await client().text(url, { maxSize: 5 })).toBe('12345');
    await expect(client().get(url, { maxSize: 4 })).rejects.toMatchObject(tooLarge);
  });

  it('refuses a declared length before any of the body', async () => {
    const server = await serveRaw((socket) =>
      socket.write(rawHead('200 OK', 'Content-Length: 11')),
    );
    await expect(client().get(`${server.origin}/`, { maxSize: 10 })).rejects.toMatchObject(
      tooLarge,
    );
    await expect.poll(server.open).toBe(0);
  });

  it('stops 1 MB of gzip that unpacks to 1 GB, alone or inside another', async () => {
    const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MB))));
    for (const url of [await coded('gzip', bomb), await coded('gzip, gzip', gzipSync(bomb))]) {
      await expect(client().get(url, { maxSize: 2 * MB })).rejects.toMatchObject(tooLarge);
    }
  });

  it('counts the wire too', async () => {
    const url = await coded('gzip', Buffer.concat(Array(1000).fill(gzipSync(''))));
    await expect(client().get(url, { maxSize: 1000 })).rejects.toMatchObject(tooLarge);
  });

  it('stops an endless body, and leaves no file', async () => {
    const spoolDir = scratch();
    const answer = client({ spoolDir }).get(await urlOf(endless), { maxSize: 10 * MB });
    await expect(answer).rejects.toMatchObject(tooLarge);
    expect(readdirSync(spoolDir)).toEqual([]);
  });

  it.each([0, 3])('does not stand in the way of the first %i bytes', async (firstBytes) => {
    const head = rawHead('200 OK', 'Content-Length: 9999');
    const server = await serveRaw((socket) => socket.write(`${head}xxxxx`));
    const text = await client().text(`${server.origin}/`, { firstBytes, maxSize: 10 });
    expect(text).toBe('x'.repeat(firstBytes));
    await expect.poll(server.open).toBe(0);
  });
});

describe('a large body', () => {
  const large = randomBytes(9 * MB);

  it.each(['identity', 'gzip'])('streams to a file (%s)', async (coding) => {
    const spoolDir = scratch();
    const headers = { 'content-type': 'application/pdf', 'content-encoding': coding };
    const url = await urlOf(reply(200, coding === 'gzip' ? gzipSync(large) : large, headers));
    const { body } = await client({ spoolDir }).get(url);
    expect(readdirSync(spoolDir).map((name) => join(spoolDir, name))).toEqual([body.spool?.path]);
    expect(body.size).toBe(large.length);
    expect(body.bytes().equals(large)).toBe(true);
  });

  it('stays in memory when it is HTML', async () => {
    const { body } = await client().get(await urlOf(file('text/html', large)));
    expect(body.spool).toBeUndefined();
    expect(body.bytes().equals(large)).toBe(true);
  });

  it('leaves no file when aborted or cut short', async () => {
    const spoolDir = scratch();
    const { request, get } = client({ spoolDir });
    const server = await serveRaw((socket) => {
      socket.write(rawHead('200 OK', `Content-Length: ${10 * MB}`));
      socket.write(large);
    });
    const files = () => readdirSync(spoolDir).length;

    const subscription = request(`${server.origin}/`).subscribe();
    await expect.poll(files, { timeout: 20_000 }).toBe(1);
    subscription.unsubscribe();
    expect(files()).toBe(0);

    const answer = get(`${server.origin}/`);
    await expect.poll(files, { timeout: 20_000 }).toBe(1);
    server.sockets[1].end();
    await expect(answer).rejects.toMatchObject({ kind: 'truncated' });
    expect(files()).toBe(0);
  });

  it('is fatal when it cannot be written', async () => {
    const spoolDir = join(scratch(), 'gone');
    await expect(client({ spoolDir }).get(await urlOf(endless))).rejects.toMatchObject({
      name: 'FatalError',
      message: expect.stringContaining(spoolDir),
    });
  });
});
