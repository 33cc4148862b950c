import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { client, names } from '../../support/raw-client.js';
import { closedPort, rawHead, serveRaw } from '../../support/raw-server.js';

const ok = (body: string, ...headers: string[]) =>
  rawHead('200 OK', `Content-Length: ${body.length}`, ...headers) + body;
const moved = (...headers: string[]) => rawHead('302 Found', ...headers);
const fetchRaw = async (answer: string) => client().get(`${(await serveRaw(answer)).origin}/`);

describe('requests', () => {
  it('go out as linked, with the given headers, and only on subscription', async () => {
    const { origin, requests } = await serveRaw(ok('hi'));
    const { request, text } = client();
    request(`${origin}/never`);
    expect(await text(`${origin}/a%7e|b//c?`, { headers: { 'x-a': '1' } })).toBe('hi');
    expect(requests).toHaveLength(1);
    expect(requests[0]).toMatch(/^GET \/a%7e\|b\/\/c\? HTTP\/1.1\r\n/);
    expect(requests[0]).toContain('accept-encoding: gzip, deflate, br\r\n');
    expect(requests[0]).toContain('x-a: 1\r\n');
  });

  it('report being sent only when there is a connection', async () => {
    const { origin } = await serveRaw(ok(''));
    const onSent = vi.fn();
    const refused = client().get(`http://127.0.0.1:${await closedPort()}/`, { onSent });
    await expect(refused).rejects.toMatchObject({ kind: 'refused' });
    expect(onSent).not.toHaveBeenCalled();
    await client().get(`${origin}/`, { onSent });
    expect(onSent).toHaveBeenCalledOnce();
  });

  it('fail without showing the secret when they cannot be sent', async () => {
    const { origin, port, sockets } = await serveRaw(ok(''));
    const failure = { name: 'PageError', message: expect.not.stringContaining('secret') };
    await expect(client().get(`http://u:secret@127.0.0.1:${port}/`)).rejects.toMatchObject(failure);
    const headers = { authorization: 'secret\r\nx: y' };
    await expect(client().get(`${origin}/`, { headers })).rejects.toMatchObject(failure);
    await expect(client().get('data:,secret')).rejects.toMatchObject(failure);
    expect(sockets).toEqual([]);
  });
});

describe('headers', () => {
  it('are joined when repeated, with cookies apart', async () => {
    const response = await fetchRaw(
      ok('', 'Vary: a', 'VARY: b', 'Set-Cookie: a=1', 'Set-Cookie: b=2', 'Constructor: c'),
    );
    expect(response.headers).toEqual({ 'content-length': '0', vary: 'a, b', constructor: 'c' });
    expect(response).toMatchObject({ status: 200, statusText: 'OK', cookies: ['a=1', 'b=2'] });
  });

  it('may be large', async () => {
    expect((await fetchRaw(ok('', `X: ${'x'.repeat(250_000)}`))).headers.x).toHaveLength(250_000);
  });

  it.each([
    ['raw UTF-8', ['/caf\xc3\xa9'], '/caf%C3%A9'],
    ['raw Latin-1', ['/caf\xe9?\xe9'], '/caf%E9?%E9'],
    ['one place twice', ['/a,b', '/a,b'], '/a,b'],
    ['credentials', ['http://u:p@site.test/'], 'http://u:p@site.test/'],
    ['no valid URL', ['http://['], 'http://['],
  ])('give a Location with %s', async (_name, locations, expected) => {
    const response = await fetchRaw(moved(...locations.map((place) => `Location: ${place}`)));
    expect(response).toMatchObject({ status: 302, headers: { location: expected } });
  });
});

describe('framing', () => {
  const chunked = rawHead('200 OK', 'Transfer-Encoding: chunked');

  it.each([
    ['surplus bytes', `${ok('hello')} world`],
    ['surplus bytes and Connection: close', `${ok('hello', 'Connection: close')} world`],
    ['a second response', ok('hello') + ok('again')],
    ['no length', `${rawHead('200 OK')}hello`],
    ['bare line feeds', 'HTTP/1.0 200 OK\nContent-Length: 5\n\nhello'],
    ['early hints', rawHead('103 Early Hints', 'Link: </a>') + ok('hello')],
    ['trailers', `${chunked}5\r\nhello\r\n0\r\nX: y\r\n\r\n`],
  ])('reads a response with %s', async (_name, answer) => {
    expect((await fetchRaw(answer)).body.bytes().toString()).toBe('hello');
  });

  it('reads chunks whose terminator is split, then a close', async () => {
    const { origin } = await serveRaw(async (socket) => {
      const head = rawHead('200 OK', 'Transfer-Encoding: chunked', 'Connection: close');
      for (const piece of [`${head}5\r\nhello\r\n0`, '\r', '\n\r']) {
        socket.write(piece);
        await sleep(10);
      }
      socket.end('\n');
    });
    expect(await client().text(`${origin}/`)).toBe('hello');
  });

  it.each([
    ['no answer', '', 'reset'],
    ['another protocol', 'SSH-2.0-OpenSSH\r\n', 'bad-response'],
    ['an upgrade', rawHead('101 Go', 'Connection: upgrade', 'Upgrade: websocket'), 'bad-response'],
    ['a bare 101', rawHead('101 Go'), 'bad-response'],
    ['two Locations', moved('Location: /a', 'Location: /b'), 'bad-response'],
    ['headers over 256 KB', ok('', `X: ${'x'.repeat(270_000)}`), 'bad-response'],
    ['half of the length', ok('0123456789').slice(0, -5), 'truncated'],
    ['no last chunk', `${chunked}5\r\nhello\r\n`, 'truncated'],
    ['a malformed chunk', `${chunked}zz\r\nhello\r\n`, 'bad-response'],
  ])('fails on %s', async (_name, answer, kind) => {
    await expect(fetchRaw(answer)).rejects.toMatchObject({ name: 'PageError', kind });
  });

  it('fails when a body with no length ends in a reset', async () => {
    const { origin } = await serveRaw(async (socket) => {
      socket.write(`${rawHead('200 OK')}hel`);
      await sleep(100);
      socket.resetAndDestroy();
    });
    await expect(client().get(`${origin}/`)).rejects.toMatchObject({ kind: 'truncated' });
  });

  it.each([
    ['stalls', 'Content-Length: 999999999999', 'abc'],
    ['is malformed', 'Transfer-Encoding: chunked', 'zz\r\n'],
    ['is not gzip', 'Content-Encoding: gzip\r\nContent-Length: 3', 'abc'],
  ])('keeps a redirect whose body %s', async (_name, header, body) => {
    const { origin } = await serveRaw((socket) =>
      socket.write(moved('Location: /a', header) + body),
    );
    expect((await client().get(`${origin}/`)).headers.location).toBe('/a');
  });
});

describe('connections', () => {
  it('are kept alive, across unread bodies too', async () => {
    const server = await serveRaw((socket, request) =>
      socket.write(
        request.includes('/r') ? `${moved('Location: /', 'Content-Length: 1')}x` : ok('hi'),
      ),
    );
    const { get } = client();
    for (let round = 0; round < 20; round++) {
      await get(`${server.origin}/`);
      await get(`${server.origin}/r`);
      await get(`${server.origin}/`, { firstBytes: 0 });
    }
    expect(server.sockets).toHaveLength(1);
    expect(server.requests).toHaveLength(60);
  });

  it('are replaced by a fresh one when the server has closed them', async () => {
    const used = new Set();
    const server = await serveRaw((socket) =>
      used.has(socket) ? socket.destroy() : used.add(socket.write(ok('hi')) && socket),
    );
    const { text } = client();
    const url = `${server.origin}/`;
    await Promise.all([text(url), text(url), text(url)]);
    expect(await text(url)).toBe('hi');
    expect(server.requests).toHaveLength(5);
  });

  it('are replaced only once', async () => {
    const server = await serveRaw((socket, request) =>
      request.includes('/bad') ? socket.destroy() : socket.write(ok('hi')),
    );
    const { get } = client();
    await get(`${server.origin}/`);
    await expect(get(`${server.origin}/bad`)).rejects.toMatchObject({ kind: 'reset' });
    expect(server.requests).toHaveLength(3);
  });

  it('are dropped when bytes come unasked', async () => {
    const server = await serveRaw((socket) => socket.write(ok('hi')));
    await client().get(`${server.origin}/`);
    server.sockets[0].write(ok('stray'));
    await expect.poll(server.open).toBe(0);
  });

  it('are closed on unsubscribe and on close', async () => {
    const silent = await serveRaw(() => {});
    const { request, get, close } = client();
    const subscription = request(`${silent.origin}/`).subscribe();
    const pending = get(`${silent.origin}/`);
    await expect.poll(() => silent.requests.length).toBe(2);
    subscription.unsubscribe();
    await expect.poll(silent.open).toBe(1);
    close();
    await expect(pending).rejects.toMatchObject({ kind: 'reset' });
    await expect.poll(silent.open).toBe(0);
  });

  it('are bounded while idle, and the oldest go first', async () => {
    const server = await serveRaw((socket) => socket.write(ok('hi')));
    const { get } = client({ resolve: async () => ['127.0.0.1'] });
    for (let n = 0; n < 300; n++) await get(`http://host${n}.test:${server.port}/`);
    await expect.poll(server.open).toBe(256);
    expect(server.sockets.findIndex((socket) => !socket.destroyed)).toBe(44);
  });
});

describe('names', () => {
  it('are resolved once, and asked again after a failure', async () => {
    const { port } = await serveRaw(ok('hi', 'Connection: close'));
    const table = {};
    const resolve = vi.fn(names(table));
    const { text } = client({ resolve });
    const url = `http://site.test:${port}/`;
    await expect(text(url)).rejects.toMatchObject({
      kind: 'dns',
      message: expect.stringContaining('site.test'),
    });
    Object.assign(table, { 'site.test': ['127.0.0.1'] });
    expect(await Promise.all([text(url), text(url)])).toEqual(['hi', 'hi']);
    await text(url);
    expect(resolve).toHaveBeenCalledTimes(2);
  });

  it('go to the system resolver by default', async () => {
    const { port } = await serveRaw(ok('hi'));
    expect(await client({ resolve: undefined }).text(`http://localhost:${port}/`)).toBe('hi');
  });
});
