import { expect, test } from 'vitest';
import { looksLikeLogout, sendsToLogin } from '../../src/web/url/login-urls.js';

const at = (path: string) => `https://a.test${path}`;

test.each([
  ['/Account/LogOff', true],
  ['/index.php?title=Special:UserLogout', true],
  ['/index.php?title=Special%3AUserLogout', true],
  ['/doLogout.action', true],
  ['/SignOutPage', true],
  ['/logout-user', true],
  ['/catalog-out', false],
  ['/BlogOffice', false],
  ['/sign-off-sheet', false],
])('%s is a logout: %s', (path, expected) => {
  expect(looksLikeLogout(at(path))).toBe(expected);
});

test.each([
  ['/login?from=/old', true],
  ['/enter?next=/old', true],
  ['/oauth/authorize', true],
  ['/new?from=/old', false],
  ['/api/authenticate.html', false],
])('a redirect from /old to %s asks for a login: %s', (path, expected) => {
  expect(sendsToLogin(at('/old'), at(path))).toBe(expected);
});
