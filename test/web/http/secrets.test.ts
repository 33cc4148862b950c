import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SecretKeeper, storedSeedUrl } from '../../../src/web/http/secret-keeper.js';
import { isSecretHeader, isSecretParam } from '../../../src/web/http/secrets.js';

const list = (text: string) => text.split(/\s+/);

test('headers are told apart by their names', () => {
  const secret = list(`authorization proxy-authorization x-auth-token x-api-key apikey x-csrf-token
    x-amz-security-token private-token x-rapidapi-key ocp-apim-subscription-key x-session-id x_auth set-cookie2`);
  const open = list(`www-authenticate x-author surrogate-key idempotency-key x-next-page-token etag
    access-control-allow-credentials x-ratelimit-remaining-tokens content-type x-request-id keep-alive`);
  expect(secret.filter((name) => !isSecretHeader(name))).toEqual([]);
  expect(open.filter(isSecretHeader)).toEqual([]);
});

test('parameters are told apart by their names, and by their values where those are ambiguous', () => {
  const isSecret = (pair: string) => isSecretParam(...(pair.split('=') as [string, string]));
  const secret =
    list(`access_token=abc accessToken=abc token=abc api_key=abc APIKEY=abc password=tea
    client_secret=abc X-Amz-Signature=abc auth[token]=abc key=AIzaSyD4f8k2m9QwErTy PHPSESSID=0a1b2c3d4e5f6a7b`);
  const open =
    list(`sid=7 key=title issue_key=TEA-12 pageToken=0a1b2c3d4e5f6a7b $skiptoken=abc q=token
    auth=1 author=me session=morning keyword=tea token= id=0a1b2c3d4e5f6a7b`);
  expect(secret.filter((pair) => !isSecret(pair))).toEqual([]);
  expect(open.filter(isSecret)).toEqual([]);
});

test('a seed is sent as it was typed, and is stored alike whatever its token', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 8, unit: 'grapheme' }), (token) => {
      const url = `https://a.test/p?a=1&access_token=${encodeURIComponent(token)}&b=2`;
      const secrets = new SecretKeeper();
      const hidden = secrets.hideInSeed(url);
      expect(hidden).toBe(storedSeedUrl('https://a.test/p?a=1&access_token=another&b=2'));
      expect(secrets.revealInUrl(hidden)).toBe(url);
    }),
  );
});

test('a held secret is hidden in other URLs, and revealed only for its own site', () => {
  const secrets = new SecretKeeper();
  secrets.hideInSeed('https://a.test/?token=hush-hush-1');
  const sent = (url: string) => {
    expect(secrets.hide(url)).not.toContain('hush');
    return secrets.revealInUrl(secrets.hide(url));
  };
  for (const url of [
    'https://www.a.test/2?t=hush-hush-1&page=2',
    'https://a.test/login?next=%2F%3Ftoken%3Dhush-hush-1',
  ])
    expect(sent(url)).toBe(url);
  for (const origin of ['https://b.test', 'https://a.test:8443', 'http://a.test'])
    expect(sent(`${origin}/?token=hush-hush-1`)).not.toContain('hush');
  const signed = 'https://a.test/file?token=its-own-signature';
  expect(secrets.hide(signed)).toBe(signed);
});

test('seeds that differ only in their secrets stay apart', () => {
  const secrets = new SecretKeeper();
  const urls = ['one', 'two', 'one'].map((token) => `https://a.test/get?token=${token}`);
  const hidden = urls.map((url) => secrets.hideInSeed(url));
  expect(new Set(hidden).size).toBe(2);
  expect(hidden.map((url) => secrets.revealInUrl(url))).toEqual(urls);
});
