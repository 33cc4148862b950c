import fc from 'fast-check';
import { parse, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import { describe, expect, it } from 'vitest';
import { htmlReferences } from '../../../src/web/html/references.js';
import { scanTags } from '../../../src/text/html/tokenizer.js';

// Sorted sets, because a tree builder moves and clones elements.
const sorted = (list: string[]) => [...new Set(list)].sort();

function byParse5(html: string) {
  const found: string[] = [];
  const walk = (node: Tree.Node) => {
    if ('attrs' in node) {
      const href = node.attrs.find(({ name, prefix }) => name === 'href' && !prefix);
      const namespace = /html|svg|math/i.exec(node.namespaceURI)![0].toLowerCase();
      if (href) found.push(`${namespace} ${node.tagName.toLowerCase()} ${href.value}`);
    }
    if ('childNodes' in node) node.childNodes.forEach(walk);
  };
  walk(parse(html, { scriptingEnabled: false }));
  return sorted(found);
}

function byScan(html: string) {
  const found: string[] = [];
  scanTags(html, {
    onTag(tag) {
      const href = tag.closing ? undefined : tag.attribute('href');
      if (href !== undefined) found.push(`${tag.namespace} ${tag.name} ${href}`);
    },
  });
  return sorted(found);
}

/** Each `#` becomes another number, so that no link hides behind an equal one. */
const numbered = (html: string) => html.replace(/(?<!&)#/g, (_, offset) => `u${offset}`);

const pieces = (list: string) => fc.constantFrom(...list.split('|'));
const run = (piece: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(piece, { maxLength, size: 'max' }).map((list) => list.join(''));

const link = pieces(`<a href="#">|<A HREF='#'>|<a href=#>|<area href=#/>|<a href=# href=#>`);
const soup = run(
  fc.oneof(
    link,
    pieces(`<|>|</|/|/>|"|'|=| |\n|\t|\f|\0|x|é|<a |<a/|href|href=| href = |</a>|</a x="|<p>`),
    pieces(`<div title="|<b class="x">|</b>|<i a="<a href=#>">|&amp;|&amp|&copy=|&#47;|&notit;`),
    pieces('<!--|-->|--!>|<!-->|<!--->|-|<!|<?|<!doctype |<![CDATA[|]]>|<noscript>|</noscript>'),
    pieces('<script>|</script>|<SCRIPT |</script |<script/>|</scripts>|<!--<script>'),
    pieces('title|textarea|style|xmp|iframe|noembed|noframes').map((name) => `<${name}>#</${name}`),
    pieces('<title>|</title>|<textarea>|</TEXTAREA>|<style>|</style>'),
  ),
  30,
).map(numbered);

const leaf = pieces(
  '<a href=#></a>|<area href=# />|<![CDATA[><area href=# />]]>|<!--<a href=#>-->|text',
);
const wrap = (tags: string, inside: fc.Arbitrary<string>) =>
  fc
    .tuple(pieces(tags), run(inside, 4))
    .map(([tag, children]) => `<${tag}>${children}</${tag.split(' ')[0]}>`);
const { html: nested } = fc.letrec<Record<'html' | 'svg' | 'math', string>>((tie) => {
  const oneOf = (...choices: fc.Arbitrary<string>[]) =>
    fc.oneof({ maxDepth: 5, depthIdentifier: 'markup', depthSize: 'max' }, leaf, ...choices);
  return {
    html: oneOf(
      wrap('div|span|style|textarea', tie('html')),
      wrap('svg', tie('svg')),
      wrap('math', tie('math')),
      pieces('<svg/>|<br>|<div><svg><g></div>|<svg><p></p>|<svg><font size=1></font>'),
    ),
    svg: oneOf(
      wrap('g|style|script|svg', tie('svg')),
      wrap('foreignObject|title|desc', tie('html')),
      pieces('<script/>|<title/>|<style/>|</path>'),
    ),
    math: oneOf(
      wrap('mrow|style|annotation-xml', tie('math')),
      wrap('mi|mtext|annotation-xml encoding=text/html', tie('html')),
    ),
  };
});

describe('the tokenizer agrees with parse5', () => {
  it('on tag soup', () => {
    fc.assert(
      fc.property(soup, (html) => {
        expect(byScan(html)).toEqual(byParse5(html));
      }),
      { numRuns: 5000 },
    );
  });

  it('on SVG and MathML nested in HTML', () => {
    fc.assert(
      fc.property(run(nested, 4).map(numbered), (html) => {
        expect(byScan(html)).toEqual(byParse5(html));
      }),
      { numRuns: 1500 },
    );
  });

  it('on <plaintext>, which never ends', () => {
    const html = '<a href=1><plaintext></plaintext><a href=2>';
    expect([byScan(html), byParse5(html)]).toEqual([['html a 1'], ['html a 1']]);
  });
});

it('finds the same page links when it skips other tags', () => {
  fc.assert(
    fc.property(fc.oneof(soup, nested), (html) => {
      const pages = htmlReferences(html).references.filter(({ kind }) => kind === 'page');
      expect(htmlReferences(html, { pagesOnly: true }).references).toEqual(pages);
    }),
    { numRuns: 3000 },
  );
});

describe('references', () => {
  it('say where each URL stands in the source', () => {
    const html = `<A href=a&amp;b><img srcset="c?x&amp;y 1x,&#32;d 2x" style='top:url(&quot;e&quot;)'>
      <meta http-equiv=refresh content="0;URL=&#39;f&#39;"><link rel=next href='g'>
      <style>@import "h&amp;";</style><svg><style>a{b:url(i&amp;)}<![CDATA[a{b:url(j&amp;)}]]></style>`;
    const rows = htmlReferences(html).references.map((each) => [
      each.href,
      html.slice(each.start, each.end),
      `${each.element} ${each.kind} ${each.syntax}${each.escaped ? '' : ' raw'}`,
    ]);
    expect(rows).toEqual([
      ['a&b', 'a&amp;b', 'a page url'],
      ['c?x&y', 'c?x&amp;y', 'img embedded srcset'],
      ['d', 'd', 'img embedded srcset'],
      ['e', 'e', 'img embedded css'],
      ['f', 'f', 'meta page refresh'],
      ['g', 'g', 'link related url'],
      ['h&amp;', 'h&amp;', 'style embedded css raw'],
      ['i&', 'i&amp;', 'style embedded css'],
      ['j&amp;', 'j&amp;', 'style embedded css raw'],
    ]);
  });

  it('let a caller gather ids and text in the same pass', () => {
    const html = '<h1 ID=top>One</h1><a href=x>t<!-- no -->wo</a> <';
    const seen: string[] = [];
    htmlReferences(html, {
      onTag: (tag) => seen.push(tag.closing ? '/' : (tag.attribute('id') ?? tag.name)),
      onText: (start, end) => seen.push(html.slice(start, end)),
    });
    expect(seen).toEqual(['top', 'One', '/', 'a', 't', 'wo', '/', ' <']);
  });
});
