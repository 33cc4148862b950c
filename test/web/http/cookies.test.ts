import { validateHeaderValue } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { UsageError } from '../../../src/errors.js';
import { cookieJar } from '../../../src/web/http/cookies.js';

const A = 'https://a.test/';
const LOGIN = 'a.test\tFALSE\t/\tFALSE\t0\tlogin\t1';

describe('Set-Cookie', () => {
  it.each([
    'a.test',
    'localhost:3000',
    'app.localhost',
    '127.0.0.1:81',
    '[::1]',
    'wiki',
    'test',
    'a.test.',
  ])('is sent back to %s alone', (host) => {
    const jar = cookieJar();
    expect(jar.header(`http://${host}/`)).toBeUndefined();
    jar.store(`http://${host}/`, ['a=1', 'b=2; Path=/x', 'c=3; Path=/y']);
    expect(jar.header(`http://${host}/x/1`)).toBe('b=2; a=1');
    expect(jar.header('http://127.0.0.2/x/1')).toBeUndefined();
  });

  it('ignores bad values', () => {
    const jar = cookieJar();
    jar.store(A, [
      '',
      'junk',
      'a=1; Domain=b.test',
      'b=1; Domain=test',
      `c=${'x'.repeat(5000)}`,
      'd=\0',
      'ok=1',
    ]);
    expect(jar.header(A)).toBe('ok=1');
    expect(jar.header('https://b.test/')).toBeUndefined();
  });

  it('expires a cookie, even one in use', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const jar = cookieJar();
    jar.store(A, ['a=1; Max-Age=10', 'b=1', 'b=; Max-Age=0']);
    vi.advanceTimersByTime(6000);
    expect(jar.header(A)).toBe('a=1');
    vi.advanceTimersByTime(6000);
    expect(jar.header(A)).toBeUndefined();
  });

  it('keeps 180 cookies a domain, the session among them', () => {
    const jar = cookieJar();
    jar.store(A, ['session=1']);
    for (let n = 0; n < 400; n++) {
      jar.header(A);
      jar.store(A, [`c${n}=1`]);
    }
    expect(jar.header(A)?.split('; ')).toHaveLength(180);
    expect(jar.header(A)).toMatch(/^session=1;.* c399=1$/);
  });

  it("keeps 3,000 cookies in all, and the user's own", () => {
    const jar = cookieJar(LOGIN);
    const hosts = Array.from({ length: 3100 }, (_, n) => `https://h${n}.test/`);
    for (const host of hosts) jar.store(host, ['a=1']);
    expect(hosts.filter((host) => jar.header(host))).toEqual(hosts.slice(100));
    expect(jar.header(A)).toBe('login=1');
  });

  it('makes a legal header of any input', () => {
    const piece = fc.oneof(
      fc.constantFrom(
        'a=',
        '; Domain=',
        '; Path=/',
        '; Max-Age=',
        '; Expires=',
        '__proto__',
        'test',
        '[',
        '.',
      ),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    fc.assert(
      fc.property(fc.array(piece), fc.webUrl(), (pieces, url) => {
        const jar = cookieJar();
        jar.store(url, [`k=${pieces.join('')}`, pieces.join('')]);
        expect(() => validateHeaderValue('cookie', jar.header(url) ?? '')).not.toThrow();
      }),
      { numRuns: 1000 },
    );
  });
});

describe('a Netscape file', () => {
  it('is read with its flags', () => {
    const jar = cookieJar(
      [
        '# Netscape HTTP Cookie File',
        '',
        LOGIN,
        '#HttpOnly_.A.test\ttrue\t/\tTRUE\t99999999999\twide\ta b',
        'a.test\tFALSE\t/\tFALSE\t0\tempty\t',
        'a.test  false  /x  false  0  spaced  1',
        'a.test\tFALSE\t/\tFALSE\t1\texpired\t1',
        '127.0.0.1:8080\tFALSE\t/\tFALSE\t\tip\t1',
        '::1\tFALSE\t/\tFALSE\t0\tsix\t1',
      ].join('\r\n'),
    );
    expect(jar.header(`${A}x`)).toBe('spaced=1; login=1; wide=a b; empty=');
    expect(jar.header('https://www.a.test/')).toBe('wide=a b');
    expect(jar.header('http://www.a.test/')).toBeUndefined();
    expect(jar.header('http://127.0.0.1:8080/')).toBe('ip=1');
    expect(jar.header('http://[::1]/')).toBe('six=1');
  });

  it.each([
    ['# Netscape HTTP Cookie File\n', /holds no cookie/],
    ['[{"value": "secret"}]', /line 1: this is JSON/],
    [`${LOGIN}\nid=secret`, /line 2: expected the 7 fields/],
    ['a.test\tFALSE\t/\tFALSE\tsecret\ta\tsecret', /line 1: .*expiry/],
  ])('is refused when it holds %j', (text, message) => {
    expect(() => cookieJar(text)).toThrow(message);
    expect(() => cookieJar(text)).not.toThrow('secret');
  });

  it('gives a legal header or a UsageError for any field', () => {
    fc.assert(
      fc.property(fc.nat(6), fc.string({ unit: 'binary' }), (index, field) => {
        try {
          const jar = cookieJar(LOGIN.split('\t').with(index, field).join('\t'));
          validateHeaderValue('cookie', jar.header(A) ?? '');
          return true;
        } catch (error) {
          return error instanceof UsageError;
        }
      }),
      { numRuns: 500 },
    );
  });
});
