import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Handler, type Route } from '../support/server.js';
import { crawlWeb } from '../support/web.js';

const INPUTS = '<input name=user><input type=password name=pw>';
const FORM = `<form method=post action=/session>${INPUTS}</form>`;
const PAGES = Array.from({ length: 10 }, (_, at) => `/p${at}`);
const admit = reply(303, '', { location: '/landing', 'set-cookie': 'sid=1' });

/** A public home page, and pages that need the cookie that `onPost` may set. */
async function site(routes: Record<string, Route>, onPost: Handler = admit) {
  const posted: Record<string, unknown>[] = [];
  const taking =
    (then: Handler): Handler =>
    async (request, response) => {
      const headers = { 'content-type': request.headers['content-type']! };
      const form = await new Response(await buffer(request), { headers }).formData();
      posted.push({ type: headers['content-type'].split(';')[0], ...Object.fromEntries(form) });
      then(request, response);
    };
  const server = await serve({
    '/': links(...PAGES),
    '/login': FORM,
    '/name': taking(redirect('/password')),
    '/session': taking(onPost),
    '/landing': 'Welcome',
    '*': (request, response) =>
      (request.headers.cookie ? reply(200, 'Tea') : redirect('/login'))(request, response),
    ...routes,
  });
  const login = { url: `${server.origin}/login`, fields: { user: 'me', pw: 'thé' } };
  const crawl = () => crawlWeb([server.origin], { login, concurrency: 1 });
  return { ...server, posted, crawl };
}

const type = 'application/x-www-form-urlencoded';

test.each([
  [
    'an image button',
    { '/login': `<form method=post action=/session>${INPUTS}<input type=image name=go></form>` },
    [{ type, user: 'me', pw: 'thé', 'go.x': '0', 'go.y': '0' }],
  ],
  [
    'multipart/form-data',
    { '/login': FORM.replace('<form', '<form enctype=multipart/form-data') },
    [{ type: 'multipart/form-data', user: 'me', pw: 'thé' }],
  ],
  [
    'the name first',
    {
      '/login': `<form method=post action=/subscribe><input name=user></form>
        <form method=post action=/name><input name=user></form>`,
      '/password': FORM.replace('<input name=user>', '<input type=hidden name=step value=2>'),
    },
    [
      { type, user: 'me' },
      { type, step: '2', pw: 'thé' },
    ],
  ],
  [
    'a landing page that takes a voucher',
    { '/landing': '<form>Voucher <input name=code></form>' },
    [{ type, user: 'me', pw: 'thé' }],
  ],
  [
    'a landing page that answers 403',
    { '/landing': reply(403) },
    [{ type, user: 'me', pw: 'thé' }],
  ],
  [
    'a landing page that answers 500',
    { '/landing': reply(500) },
    [{ type, user: 'me', pw: 'thé' }],
  ],
])('a login with %s is sent as a browser sends it, once', async (_, routes, expected) => {
  const { posted, crawl } = await site(routes);
  expect(Object.values((await crawl()).outcomes)).toEqual(Array(11).fill(200));
  expect(posted).toEqual(expected);
});

test('a login whose landing page answers 403 and that opens nothing is not repeated', async () => {
  const { posted, crawl } = await site({ '/landing': reply(403) }, redirect('/landing'));
  expect(Object.values((await crawl()).outcomes)).toEqual([200, ...Array(10).fill('login')]);
  expect(posted).toHaveLength(1);
});

test('pages that the account may not see cost one more login in all', async () => {
  const { posted, crawl } = await site({ '*': reply(401) });
  await crawl();
  expect(posted).toHaveLength(2);
});

test('a form that answers 500 is not posted again', async () => {
  const { posted, crawl } = await site({}, reply(500));
  await expect(crawl()).rejects.toThrow(/answered 500, and a password is posted only once/);
  expect(posted).toHaveLength(1);
});

test.each([
  '<form><input type=password name=c autocomplete=one-time-code></form>',
  '<p>Enter the 6-digit code<form><input name=code><input type=checkbox name=trust></form>',
])('a one-time code ends the command, and names --cookies (%#)', async (page) => {
  const { origin, posted } = await site({ '/landing': page }, redirect('/landing'));
  const login = ['--login', `${origin}/login`, '--field', 'user=me', '--field', 'pw=x'];
  expect(await rxcrawl(['crawl', origin, ...login], { cwd: scratch() })).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/one-time code.*--cookies/),
  });
  expect(posted).toHaveLength(1);
});
