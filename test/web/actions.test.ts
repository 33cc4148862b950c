import { expect, test } from 'vitest';
import { linkReader } from '../../src/web/html/page-links.js';
import { carriesToken, fillsCart, namesAction } from '../../src/web/url/actions.js';

const at = (path: string) => new URL(path, 'https://a.test').href;
const list = (text: string) => text.trim().split(/\s+/);
const actsWithCredentials = (path: string) =>
  [fillsCart, namesAction, carriesToken].some((rule) => rule(at(path)));

test.each(
  list(`
  /items/12/delete /items/12/delete/ /items/delete/12 /items/12/edit /posts/7/archive /unsubscribe?list=2
  /unsubscribe/3f2a9c0d5e6b7a8c9d0e /delete.php?id=3 /delete.html?id=3 /deleteUser.do?id=3 /user-delete/3
  /Orders/Cancel/5 /account/deactivate /delete-account /notifications/mark-all-read /artikel/3/l%C3%B6schen
  /wiki/Tea/delete?confirm=1 /?action=edit /?do=delete /?action=delete-comment&c=1 /?action=trashcomment
  /?task=articles.trash /?action=markpatrolled /?_method=DELETE /?aktion=loeschen /?x=delete&id=1 /?delete=12
  /?remove_id=3 /?r=post/delete&id=1 /?q=node/1/delete /list?a=1;op=remove
  /tags/foo/delete /docs/my-doc/delete /items/delete/my-post /delete-post/my-post /files/delete/report.pdf
  /cart/add/blue-shirt /items/12/delete.html /items/12/move-to-trash /items/12/mark-as-read /deleteuser.php?id=3
  /i.php?deleteid=4 /?view=delete&id=3 /subscribe?list=2 /like?post=4 /users/bob/ban /ticket/ABC-12/close
  /posts/2020/delete /users/john.doe?csrf_token=x /files/report.pdf?_csrf=x /e?csrf=x&expires=12
  /p?_wpnonce=1a2b3c4d5e /p?csrf=abc /p?csrfmiddlewaretoken=x /p?authenticity_token=x /p?sesskey=x
  /p?__RequestVerificationToken=x /p?token=9f8e7d6c /p?_token=abcdefghijklmnopq /p?jeton=9f8e7d6c
  /%E5%88%A0?nonce=1a2b /p?0123456789abcdef0123456789abcdef=1
`),
)('%s acts, with credentials', (path) => expect(actsWithCredentials(path)).toBe(true));

test.each(
  list(`
  /docs/sql-delete.html /docs/delete.html /docs/delete /docs/install /wiki/Remove_a_user /wiki/Delete
  /tag/trash /blog/how-to-delete-your-account /2020/05/reset-password/ /2020/archive /archive/2020 /watch?v=1
  /img/delete.png /icons/16/delete.png /admin/edit.php /admin/edit.php?post_status=trash /admin/edit-tags.php?taxonomy=a
  /?q=delete /?title=Delete /?action=history /?action=view /?mode=list /?show_deleted=1 /?action=market
  /?publish_date=2020 /commit?id=0123456789abcdef0123456789abcdef01234567 /?annonce=12345678 /price?token=ETH
  /list?pageToken=9f8e7d6c5b4a /feed?access_token=9f8e7d6c5b4a /files/a.pdf?token=9f8e7d6c5b4a
  /get?id=3&token=9f8e7d6c5b4a&expires=1900000000 /get?X-Amz-Security-Token=9f8e7d6c5b4a&X-Amz-Signature=ab
  /questions/124/remove-duplicates /posts/17/password-reset /blog/2021/11/reset-password /news/cancel-culture?page=2
  /kb/cancel-subscription?lang=en /authors/del-toro?page=2 /manual/3/install /docs/16/delete.html /guide/publish
  /mail/trash /subscribe /?publish_year=2020 /?folder=trash /?mode=archive /?op=like /?action=edition /?token_id=123456
  /download?file=3&token=9f8e7d6c5b4a /docs/add-to-cart /cart /compare?a=1&b=2
`),
)('%s only reads', (path) => expect(actsWithCredentials(path)).toBe(false));

test.each(
  list(`/?add-to-cart=81 /shop?add_to_wishlist=3 /cart/add?id=1 /cart/add/81 /add-to-cart/81
  /?action=addToBasket&p=1 /checkout/cart/add/uenc/x/product/81/ /?route=checkout/cart/add&product_id=1`),
)('%s fills a cart', (path) => expect(fillsCart(at(path))).toBe(true));

const linksIn = (html: string) =>
  linkReader({ assets: false, agent: '' })({
    url: at('/'),
    contentType: 'text/html',
    bytes: Buffer.from(html),
    defaultEncoding: 'utf-8',
  }).links;

test.each([
  ['data-method="delete"', true],
  ['DATA-METHOD=POST', true],
  ['data-turbo-method="patch"', true],
  ['data-confirm="Sure?"', true],
  ['data-turbo-confirm="Sure?"', true],
  ['hx-delete="/x"', true],
  ['onclick="return confirm(&quot;Sure?&quot;)"', true],
  ['onclick="return confirmDelete(3)"', true],
  ['data-method="get"', false],
  ['data-method="next"', false],
  ['data-post="12"', false],
  ['data-wp-post="12"', false],
  ['data-payment-method="post"', false],
  ['onclick="trackConfirmation(1)"', false],
  ['data-confirmed="1"', false],
  ['onclick="track(this)"', false],
  ['title="Please confirm (now)"', false],
])('a link with %s is an action: %s', (attribute, action) => {
  expect(linksIn(`<a href="/x" ${attribute}>x</a>`)[0].action ?? false).toBe(action);
});

test.each([
  ['><button onclick="return confirm(1)">Go</button>', { action: true }],
  ['>Delete this post', { isLabelledAsAction: true }],
  ['title="Delete"><i class="bin"></i>', { isLabelledAsAction: true }],
  ['><img alt="Remove" src="x.png">', { isLabelledAsAction: true }],
  ['>Trash <span>(2)</span>', {}],
  ['title="Delete">Deleting rows', {}],
])('the content of <a %s counts', (rest, sign) => {
  expect(linksIn(`<a href="/k/5" ${rest}</a>`)).toEqual([{ url: at('/k/5'), ...sign }]);
});

test('a URL that is also linked to plainly is a page', () => {
  const links = linksIn('<a href=/1 data-method=delete>Delete</a><a href=/1>Show</a>');
  expect(links).toEqual([{ url: at('/1') }]);
});

test.each([
  '<meta name="csrf-token" content="Zk3/9aQ1x">',
  '<input type="hidden" name="_csrf" value="Zk3/9aQ1x">',
])('a link that repeats the token of %s is an action, under any name', (holder) => {
  const links = linksIn(`<a href="/a?k=Zk3%2F9aQ1x">a</a><a href="/b?k=other">b</a>${holder}`);
  expect(links.map(({ action }) => action)).toEqual([undefined, true]);
});
