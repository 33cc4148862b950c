import { lastValueFrom, of, throwError } from 'rxjs';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { PageError } from '../../../src/errors.js';
import type { HttpRequest } from '../../../src/web/http/http.js';
import { nodeHttp } from '../../../src/web/http/node/adapter.js';
import { handingOver } from '../../../src/web/http/node/handover.js';
import { responseWith } from '../../../src/web/http/response.js';

const request = (url: string, more: Partial<HttpRequest> = {}): HttpRequest => ({
  url,
  method: 'GET',
  headers: {},
  maxSize: 1000,
  ...more,
});

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['performance'] });
  return () => void vi.useRealTimers();
});

test('the other thread is not given a request that the guard refuses', async () => {
  const fetch = vi.fn(() => of(responseWith(200)));
  const { http, close } = nodeHttp({
    guard: new Set(['seed.test']),
    // The seed is public, and is never asked for.
    resolve: async (name) => [name === 'seed.test' ? '93.184.216.34' : '127.0.0.2'],
    proxy: () => undefined,
    thread: { isReady: true, fetch },
  });
  onTestFinished(close);

  for (let sent = 0; sent < 250; sent++)
    await expect(lastValueFrom(http(request('http://inner.test/')))).rejects.toMatchObject({
      kind: 'private-address',
    });
  expect(fetch).not.toHaveBeenCalled();
});

/** Its crawl has made 200 requests, one every `gap` milliseconds. */
async function sender(gap = 1, fetch = () => of(responseWith(201))) {
  const thread = { isReady: false, fetch: vi.fn(fetch) };
  const send = handingOver(
    () => of(responseWith(200)),
    thread,
    async () => ['127.0.0.1'],
    { insecure: false, spoolDir: '' },
  );
  const site = { hostname: 'a.test', port: 443, secure: true };
  const isHandedOver = async (more = {}, proxy?) =>
    (await lastValueFrom(send(request('https://a.test/', more), { site, proxy }))).status === 201;
  for (let sent = 0; sent < 200; sent++) {
    vi.advanceTimersByTime(gap);
    await isHandedOver();
  }
  thread.isReady = true;
  return { thread, isHandedOver };
}

test('a crawl that waits for the network keeps its requests', async () => {
  expect(await (await sender(5)).isHandedOver()).toBe(false);
});

test('a request stays if it has a delay, a body, a fence or a proxy', async () => {
  const { isHandedOver } = await sender();
  expect(await isHandedOver()).toBe(true);
  expect(await isHandedOver({ paced: true })).toBe(false);
  expect(await isHandedOver({ method: 'POST', body: Buffer.from('a') })).toBe(false);
  expect(await isHandedOver({ onLeaving() {} })).toBe(false);
  expect(await isHandedOver({ readsBody: () => false })).toBe(false);
  expect(await isHandedOver({}, { hostname: 'proxy.test' })).toBe(false);
});

test('once the other thread distrusts a certificate, this one makes the secure requests', async () => {
  const { thread, isHandedOver } = await sender(1, () =>
    throwError(() => new PageError('tls', 'untrusted', { remedy: 'insecure' })),
  );
  expect([await isHandedOver(), await isHandedOver()]).toEqual([false, false]);
  expect(thread.fetch).toHaveBeenCalledTimes(1);
});
