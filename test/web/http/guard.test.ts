import { describe, expect, it, vi } from 'vitest';
import { NameCache } from '../../../src/web/http/node/dns.js';
import { addressGuard } from '../../../src/web/http/node/guard.js';
import { isPrivateAddress } from '../../../src/web/http/node/private-address.js';
import { serveProxy } from '../../support/proxy-server.js';
import { client, names } from '../../support/raw-client.js';
import { rawHead, serveRaw } from '../../support/raw-server.js';

// Only ever classified: no test requests a name that resolves to it.
const PUBLIC = '93.184.216.34';
const LOOPBACK = ['127.0.0.1'];
const resolve = names({ 'public.test': [PUBLIC], 'inner.test': LOOPBACK, 'wiki.test': LOOPBACK });
const refusal = {
  kind: 'private-address',
  message: expect.stringContaining('is a private address'),
};
const target = () => serveRaw(`${rawHead('200 OK', 'Connection: close')}inside`);

describe('an address', () => {
  it.each(
    `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::7f00:1
    ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:c0a8:1:: 2001::1`.split(/\s+/),
  )('%s is private', (address) => expect(isPrivateAddress(address)).toBe(true));

  it.each(
    `${PUBLIC} 172.32.0.1 100.128.0.1 2606:2800::1 ::ffff:${PUBLIC} 64:ff9b::5db8:d822
    2002:5db8:d822::`.split(/\s+/),
  )('%s is public', (address) => expect(isPrivateAddress(address)).toBe(false));
});

describe('the guard', () => {
  it.each(['127.0.0.1', 'inner.test', '[::ffff:7f00:1]', '2130706433'])(
    'keeps public seeds from %s',
    async (host) => {
      const { port, sockets } = await target();
      const { get } = client({ resolve, guard: new Set(['public.test']) });
      await expect(get(`http://${host}:${port}/`)).rejects.toMatchObject(refusal);
      await expect(get(`https://${host}:${port}/`)).rejects.toMatchObject(refusal);
      expect(sockets).toEqual([]);
    },
  );

  it.each([[['wiki.test', 'public.test']], [['wiki.test', 'gone.test']], [[]]])(
    'does not take %j for private seeds',
    async (seeds) => {
      const { origin, sockets } = await target();
      const { get } = client({ resolve, guard: new Set(seeds) });
      await expect(get(`${origin}/`)).rejects.toMatchObject(refusal);
      expect(sockets).toEqual([]);
    },
  );

  it.each(['inner.test', '127.0.0.1'])('allows the seed %s beside public ones', async (host) => {
    const { port } = await target();
    const { text } = client({ resolve, guard: new Set(['public.test', host]) });
    expect(await text(`http://${host}:${port}/`)).toBe('inside');
  });

  it('allows all while the seeds are private, without having fetched them', async () => {
    const { origin } = await target();
    const guard = new Set(['wiki.test', '[::1]']);
    const { text } = client({ resolve, guard });
    expect(await text(`${origin}/`)).toBe('inside');
    guard.add('public.test');
    await expect(text(`${origin}/`)).rejects.toMatchObject(refusal);
  });

  it('refuses a seed that was public and turns private', async () => {
    const guard = addressGuard(new Set(['seed.test']), new NameCache(async () => LOOPBACK).resolve);
    expect(await guard('seed.test', [PUBLIC])).toEqual([PUBLIC]);
    expect(await guard('seed.test', LOOPBACK)).toEqual([]);
    expect(await guard('inner.test', LOOPBACK)).toEqual([]);
  });

  it('leaves only the public addresses of a mixed answer', async () => {
    const guard = addressGuard(new Set(['public.test']), new NameCache(resolve).resolve);
    expect(await guard('mixed.test', [...LOOPBACK, PUBLIC])).toEqual([PUBLIC]);
  });

  it('looks up a bounded number of seeds', async () => {
    const lookup = vi.fn(async () => LOOPBACK);
    const seeds = new Set(Array.from({ length: 1000 }, (_, n) => `host${n}.test`));
    expect(await addressGuard(seeds, lookup)('inner.test', LOOPBACK)).toEqual([]);
    expect(lookup).toHaveBeenCalledTimes(256);
  });

  it('exempts a proxy, but not what is asked of it', async () => {
    const { port } = await target();
    const proxy = await serveProxy();
    const { text } = client({ resolve, proxy: proxy.address, guard: new Set(['public.test']) });
    for (const origin of ['http://127.0.0.1', 'http://inner.test', 'https://inner.test']) {
      await expect(text(`${origin}:${port}/`)).rejects.toMatchObject(refusal);
    }
    expect(proxy.sockets).toEqual([]);
    expect(await text(`http://known-to-the-proxy.test:${port}/`)).toBe('inside');
  });
});
