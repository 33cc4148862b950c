import { checkLinks, extractLinks, fetchPage, follow, memoryFrontier } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { lastValueFrom, of, pipe, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

const LOGGED_IN = { headers: { cookie: 'session=1' } };
const marked = (href: string) => `<a href="${href}" data-method="delete">Delete</a>`;

test('a marked link and a link to a cart are skipped without credentials, and a verb is not', () => {
  const { labels } = timeline('x never \n a?add-to-cart=81 never', {
    pages: { a: { body: marked('x'), links: ['?add-to-cart=81', 'delete'] }, delete: {} },
  });
  expect(labels.toSorted()).toEqual([
    'a',
    'a?add-to-cart=81 skipped action',
    'delete',
    'x skipped action',
  ]);
});

test('with credentials, verbs and tokens are skipped too, also behind a redirect', () => {
  timeline('delete never \n b?nonce=1a never \n unsubscribe?list=2 never', {
    ...LOGGED_IN,
    pages: { a: { links: ['delete', 'b?nonce=1a', 'c'] }, c: { redirect: 'unsubscribe?list=2' } },
  });
});

test.each([
  [LOGGED_IN, 'x?id=1 skipped action'],
  [{}, 'x?id=1 404'],
])('a link that says just "Delete" is an action with credentials alone', (options, label) => {
  const body =
    '<a href="x?id=1"><i class="icon"></i> Delete</a> <a href="y?id=1">Delete a user</a>';
  const { labels } = timeline('', { ...options, pages: { a: { body } } });
  expect(labels.toSorted()).toEqual(['a', label, 'y?id=1 404']);
});

test('a seed is taken whatever it looks like, but not the action that it redirects to', () => {
  timeline('reset ^! \n delete never', {
    ...LOGGED_IN,
    seeds: ['reset'],
    pages: { reset: { redirect: 'delete', latency: 1 } },
  });
});

test('a plain link that is found later makes a page of a marked URL, with one event', () => {
  timeline('x --^! \n events -ab(x|)', {
    pages: {
      a: { body: marked('x'), links: ['b'], latency: 1 },
      b: { links: ['x'], latency: 1 },
      x: { latency: 1 },
    },
  });
});

test('a shorter path to its page does not make a plain link of a marked one', () => {
  timeline('x never', {
    seeds: ['a', 's'],
    pages: {
      a: { links: ['b'] },
      b: { links: ['c'] },
      c: { body: marked('x') },
      s: { links: ['c'], latency: 9 },
    },
  });
});

test('`always` takes actions and traps in, also in a later run', () => {
  const trap = 't?p=1&p=2&p=3&p=4';
  const setup = {
    ...LOGGED_IN,
    frontier: memoryFrontier(),
    pages: {
      a: { body: marked('x') + marked('y'), links: ['delete', trap] },
      x: { redirect: 'z' },
    },
  };
  timeline('x never', setup);
  const { labels } = timeline('y never', { ...setup, always: [/\/x$|delete|\?p=/] });
  expect(labels.toSorted()).toEqual(['delete 404', `${trap} 404`, 'x 302', 'z 404']);
});

test("what the user's own code queues is taken", () => {
  const { labels } = timeline('', {
    ...LOGGED_IN,
    pages: { a: { links: ['delete'] }, delete: {} },
    pipeline: pipe(
      fetchPage(),
      extractLinks(),
      follow(() => 'delete'),
    ),
  });
  expect(labels).toEqual(['a', 'delete']);
});

test('an action that was let through is not asked for again to see whether its host is there', () => {
  const { web } = timeline('', {
    ...LOGGED_IN,
    always: [/delete/],
    concurrency: 1,
    outageWait: 5000,
    pages: { a: [{ links: ['delete', 'b'] }, { status: 503 }], delete: {}, b: { status: 503 } },
  });
  expect(web.requests.filter((request) => request.url === url('a')).length).toBeGreaterThan(1);
  expect(web.subscriptions(url('delete'))).toHaveLength(1);
});

test('nor is one that only its markup shows to be an action', () => {
  const { web } = timeline('', {
    always: [/\/x$/],
    concurrency: 1,
    outageWait: 5000,
    pages: {
      a: [{ body: marked('x'), links: ['b'] }, { status: 503 }],
      b: [{ links: ['c'] }, { status: 503 }],
      c: { status: 503 },
      x: [{}, { status: 503 }],
    },
  });
  expect(web.subscriptions(url('b')).length).toBeGreaterThan(1);
  expect(web.subscriptions(url('x'))).toHaveLength(1);
});

test('a link check asks for no action, not even outside its scope', async () => {
  const http = fakeWeb({
    [url('d/a')]: { body: marked('x'), links: ['/items/1/delete', '//other.test/1/delete'] },
  });
  const links = await lastValueFrom(
    of(url('d/a')).pipe(checkLinks({ http, ...LOGGED_IN }), toArray()),
  );
  const skipped = links.filter(({ reason }) => reason === 'action').map((link) => link.url);
  expect(skipped).toEqual([url('d/x'), url('items/1/delete')]);
  const asked = http.requests.map((request) => request.url);
  expect(asked.filter((each) => skipped.includes(each))).toEqual([]);
  expect(asked).toContain('https://other.test/1/delete');
});
