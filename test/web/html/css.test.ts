import { expect, it } from 'vitest';
import { cssReferences } from '../../../src/web/html/css.js';

it.each([
  [`a{b:url(x) URL( "y" ) url(\n'z'\n) url( w )}`, ['x', 'y', 'z', 'w']],
  [`@import"a";@IMPORT url(b) print;@import /**/ url('c') supports(x:url(no));`, ['a', 'b', 'c']],
  ['a{b:image-set("x" 1x type("image/avif"), url(y) 2x, "z");content:"no"}', ['x', 'y', 'z']],
  ['a{b:-webkit-image-set("x" calc((1 + 1) * 1x), "y")}', ['x', 'y']],
  ['@font-face{src:local("no"),url(x) format("no")}', ['x']],
  ['/* url(no) */ a{content:"url(no) \\" url(no)";b:url(/*x*/)} /* url(no)', ['/*x*/']],
  ['@namespace svg url(no);@supports (a:url(no)){a{b:url(x)}}', ['x']],
  ['a{b:url(a\\)b) \\75rl(\\63 d) url("e\\\nf") url(\\110000)}', ['a)b', 'cd', 'ef', '\ufffd']],
  [`a{b:url(no no) url(n"o) myurl(no) url (no) url() url("") url(#no) url(x)}`, ['x']],
  ['a{content:"cut\n;b:url(x);c:url("no\n;d:url(y', ['x', 'y']],
])('%j', (css, expected) => {
  expect(cssReferences(css).map(({ href }) => href)).toEqual(expected);
});

it('says where each URL stands, without its quotes', () => {
  const css = '@import "a.css"; b{c:url( d\\ e.png )}';
  const written = cssReferences(css).map(({ start, end }) => css.slice(start, end));
  expect(written).toEqual(['a.css', 'd\\ e.png']);
});
