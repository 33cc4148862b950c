import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mainText } from '../../src/text/main-text/index.js';
import { mainMarkdown } from '../support/main-markdown.js';

const PARAGRAPHS = [
  'The harbour reopened on Monday, three weeks after the storm tore away its northern wall.',
  'Engineers worked through the nights to set new stone, and the first ferry left at dawn with forty passengers on board.',
  'Nobody was hurt.',
  'The council expects the remaining repairs, which include the lighthouse steps, to be finished before the summer.',
];
const article = (paragraphs = PARAGRAPHS) =>
  `<h1>Harbour reopens</h1>${paragraphs.map((text) => `<p>${text}</p>`).join('')}`;
const LINKS = '<a href="/">Home</a> <a href="/news">News</a> <a href="/about">About us</a>';
const BLURB = 'We are a small paper, run by volunteers, and we have covered this coast since 1921.';
const TEMPLATES = {
  semantic: (body, time) =>
    `<header><h2>The Gazette</h2><nav>${LINKS}</nav></header><main><article>${body}</article></main>
     <aside><p>${BLURB}</p></aside><footer><p>${BLURB}</p>Generated at ${time}</footer>`,
  classes: (body, time) =>
    `<div id="header">The Gazette</div><div class="sidebar"><p>${BLURB}</p></div>
     <div class="content">${body}</div><div class="footer">${BLURB} ${time}</div>`,
  nameless: (body, time) => `<div>${LINKS}</div><div>${body}</div><p>Generated at ${time}</p>`,
  flat: (body, time) => `<p>${LINKS}</p>${body}<hr><address>Server at ${time}</address>`,
  clock: (body, time) => `<nav>${LINKS}</nav><article>${body}</article><p>It is now ${time}</p>`,
  table: (body, time) =>
    `<table><tr><td>${LINKS}</td><td>${body}</td></tr></table><p>Last updated ${time}</p>`,
  related: (body) =>
    `<main>${body}<div class="share">${LINKS}</div><ul class="related"><li>${LINKS}</ul></main>`,
};
const textOf = (html) => mainText(html).text;

describe('mainText', () => {
  describe.each(Object.entries(TEMPLATES))('in the %s template', (_, template) => {
    it('gives the article alone, whatever the clock says', () => {
      for (const time of ['12:00:01', '9:15:59']) {
        expect(textOf(template(article(), time))).toBe(
          ['Harbour reopens', ...PARAGRAPHS].join('\n'),
        );
      }
    });

    it('keeps any paragraphs that the article has', () => {
      const paragraph = fc.lorem({ maxCount: 60 });
      fc.assert(
        fc.property(fc.array(paragraph, { minLength: 1, maxLength: 8 }), (paragraphs) => {
          const text = textOf(template(article(paragraphs), '12:00:01'));
          expect(text).toBe(['Harbour reopens', ...paragraphs].join('\n'));
        }),
        { numRuns: 40 },
      );
    });
  });

  it('keeps the paragraphs of a heavily styled page, and leaves its teasers', () => {
    const teasers = Array.from(
      { length: 150 },
      (_, n) => `<li class="t${n}"><a href="/${n}">Another story, number ${n}</a>`,
    );
    const paragraphs = [...PARAGRAPHS, 'Work goes on.'];
    const text = textOf(
      `<div class="story">${article(paragraphs)}</div><ul>${teasers.join('')}</ul>`,
    );
    expect(text).toContain(paragraphs.join('\n'));
    expect(text).not.toContain('Another story');
  });

  it.each([
    ['no markup', 'Just words', 'Just words'],
    ['nothing', '', ''],
    ['one short paragraph', `<nav>${LINKS}</nav><p>Hi.</p><footer>${BLURB}</footer>`, 'Hi.'],
    ['only links', '<ul><li><a href=a>One</a><li><a href=b>Two</a></ul>', 'One\nTwo'],
    ['only navigation', `<nav>${LINKS}</nav><footer>12:00:01</footer>`, 'Home News About us'],
    ['text before a block', 'Bare text<div><h4>Heading</h4></div>', 'Bare text\nHeading'],
    [
      'inline tags and entities',
      '<p>un<b>believ</b>able &amp;\n  true<br>next',
      'unbelievable & true\nnext',
    ],
    ['code', '<p>Run:<pre>\nif (a) {\n  <b>b</b>();\n}\n</pre>', 'Run:\nif (a) {\n  b();\n}'],
    ['a table', '<table><tr><th>a<th>b<tr><td>1<td>2</table>', 'a\tb\n1\t2'],
    ['scripts and styles', '<style>p{}</style><p>a<script>"<p>x"</script><!-- y --> b', 'a b'],
    ['hidden text', '<p>a <span hidden>x</span>b<div style="display: none">y</div>', 'a b'],
    ['a head left open', '<head><title>T</title><p>Body', 'Body'],
    ['a nav left open', `<nav>${LINKS}<main><p>${BLURB}</p></main>`, BLURB],
  ])('reads %s', (_, html, text) => expect(textOf(html)).toBe(text));

  it('reads Chinese', () => {
    const text = '港口在风暴过后三周重新开放，第一班渡轮于黎明时分出发。';
    const page = mainText(
      `<div class="nav"><a href="/">首页</a></div><p>${text}</p><p>生成于 12:00</p>`,
    );
    expect(page).toMatchObject({ text, language: 'zh' });
  });

  it('gives the title, description and language', () => {
    const head =
      '<html lang="en_gb"><title> A &amp;\nB </title><meta name=Description content="About">';
    expect(mainText(`${head}<svg><title>Icon</title></svg><p>Text`)).toEqual({
      title: 'A & B',
      description: 'About',
      language: 'en-GB',
      text: 'Text',
    });
    expect(mainText('<html lang="{{lang}}"><h1>Heading</h1>')).toMatchObject({
      title: 'Heading',
      language: '',
    });
    expect(mainText('<p>これは日本語の文章です。').language).toBe('ja');
  });

  it('reads a page nested 20,000 deep', () => {
    const html = `${'<div><blockquote>'.repeat(10_000)}Deep${'</span>'.repeat(10_000)}`;
    expect(textOf(html)).toBe('Deep');
    expect(mainMarkdown(html, 'https://a.test/')).toBe(`${'> '.repeat(10)}Deep\n`);
  });

  it('refuses a page past the limit on elements', () => {
    expect(() => mainText('<b>'.repeat(500_001))).toThrow('more than 500,000 elements');
  });
});

describe('mainMarkdown', () => {
  const markdown = (html) =>
    mainMarkdown(`<main>${html}</main>`, 'https://a.test/docs/page').trimEnd();

  it.each([
    ['<h2>Title</h2><p>A <b>bold </b><em>word</em>', '## Title\n\nA **bold** *word*'],
    ['<ul><li>a<ol start=3><li>b<li>c</ol><li>d</ul>', '- a\n\n  3. b\n  4. c\n- d'],
    ['<blockquote><p>a<p>b</blockquote>', '> a\n>\n> b'],
    ['<table><tr><th>a<th>b<tr><td><td>x|y</table>', '| a | b |\n| --- | --- |\n|  | x\\|y |'],
    ['<pre><code class="language-js">a\n```\n b</code></pre>', '````js\na\n```\n b\n````'],
    ['<p>See <a href="../a(1)">this</a>', 'See [this](https://a.test/a%281%29)'],
    ['<base href="/x/"><p>A <img src=i.png alt=cat>', 'A ![cat](https://a.test/x/i.png)'],
  ])('writes %s', (html, expected) => expect(markdown(html)).toBe(expected));

  it.each([
    ['<p>&lt;script&gt;x&lt;/script&gt;', '&lt;script>x&lt;/script>'],
    ['<p><a href=" JaVa\nscript:alert(1)">go</a> <a href="data:text/html,x">on</a>', 'go on'],
    ['<p>[x](javascript:alert(1))', '\\[x\\](javascript:alert(1))'],
    ['<p><code>`&lt;b&gt;</code>', '`` `<b> ``'],
    ['<p># one<br>1. two', '\\# one  \n1\\. two'],
  ])('keeps %s as text', (html, expected) => expect(markdown(html)).toBe(expected));
});
