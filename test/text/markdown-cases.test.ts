import { describe, expect, it } from 'vitest';
import { mainContent, mainText } from '../../src/text/main-text/index.js';
import { outlineOf } from '../../src/text/main-text/outline.js';
import { measurementsOf } from '../../src/text/main-text/select.js';
import { chooseBlocks } from '../../src/text/main-text/choose.js';
import { mainMarkdown } from '../support/main-markdown.js';

const URL = 'https://a.test/';
const markdown = (html) => mainMarkdown(`<main>${html}</main>`, URL).trimEnd();
const fence = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;
const TEX = '<annotation encoding="application/x-tex">\\pi r^2</annotation>';
const MATHML = '<mi>π</mi><msup><mi>r</mi><mn>2</mn></msup>';
const PROSE = 'The harbour reopened on Monday, three weeks after the storm tore away its wall.';
const MORE = 'Engineers worked through the nights, and the first ferry left at dawn, quite full.';

describe('plain text', () => {
  it.each([
    ['2<sup>31</sup> and x<sup>n + 1</sup> on the 1<sup>st</sup>', '2^31 and x^(n + 1) on the 1st'],
    ['H<sub>2</sub>O is 1010<sub>2</sub>', 'H2O is 1010_2'],
    ['Use <del>port 80</del> 8080', 'Use ~~port 80~~ 8080'],
    ['<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>', '[x] a\n[ ] b'],
    ['<table><tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3</table>', 'a\tb\n1\t2\n\t3'],
  ])('reads %s', (html, text) => expect(mainText(html).text).toBe(text));
});

describe('Markdown', () => {
  it.each([
    ['a power', '2<sup>31</sup>', '2<sup>31</sup>'],
    ['struck words', 'Use <s>port 80</s>', 'Use ~~port 80~~'],
    ['emphasis beside punctuation', 'a<b>(b)</b>c <i>d.</i>', 'a<strong>(b)</strong>c *d.*'],
    ['an image alone', '<p>A<p><img src=i.png alt=I><p>B', `A\n\n![I](${URL}i.png)\n\nB`],
    ['a page of one image', '<img src=i.png alt=I>', `![I](${URL}i.png)`],
    [
      'a figure that loads late',
      '<figure><img src="data:," data-src=i.png alt=I><figcaption>C</figcaption></figure>',
      `![I](${URL}i.png)\n\nC`,
    ],
    [
      'a diagram',
      `<svg><title>t</title>${'<g><text>a</text></g>'.repeat(4)}</svg>`,
      't · a · a · a · a',
    ],
    [
      'the arrows of a diagram',
      `<svg>${'<g><title>n</title><text>a</text></g>'.repeat(4)}<g><title>a-&gt;b</title><path/></g></svg>`,
      'a · a · a · a · a->b',
    ],
    [
      'icons as values',
      '<table><tr><th>a<th>b<tr><td><svg><title>Yes</title></svg><td><i aria-label=No></i></table>',
      '| a | b |\n| --- | --- |\n| Yes | No |',
    ],
    [
      'an image with a fallback',
      '<p><img src="data:," alt=I><noscript><img src=i.png alt=I></noscript>',
      `![I](${URL}i.png)`,
    ],
    ['a box by style', '<style>.t{display:block}</style><a class=t>One</a>Two', 'One Two'],
    ['a row by style', '<p style="display:flex"><span>Age</span><span>5</span>', 'Age 5'],
    ['a row by class', '<p class=flex><span>Now</span><span>$</span><span>5</span>', 'Now $5'],
    ['a badge', '<h2>read<span class=badge>new</span></h2>', '## read new'],
    [
      'lines by class',
      '<pre><span class=line>a</span><span class=line>b</span></pre>',
      fence('a\nb'),
    ],
    [
      'lines that have their breaks',
      `<pre><code>${['a\n', '\n', 'b'].map((line) => `<span class=line style="display:flex"><span>${line}</span></span>`).join('')}</code></pre>`,
      fence('a\n\nb'),
    ],
    ['keys in a row', '<kbd>Ctrl</kbd><kbd>C</kbd>', '`Ctrl C`'],
    ['a quotation', 'Say <q>no</q>', 'Say “no”'],
    [
      'roles',
      '<span role=deletion>a</span> 2<span role=superscript>3</span>',
      '~~a~~ 2<sup>3</sup>',
    ],
    ['notes in a footer', '<p>A</p><footer class=footnotes><ol><li>B</ol></footer>', 'A\n\n1. B'],
    [
      'an accordion',
      '<h3><button id=q>Why?</button></h3><div role=region aria-labelledby=q hidden>So.</div>',
      '### Why?\n\nSo.',
    ],
    [
      'totals that are written first',
      '<table><thead><tr><th>a<th>b<tfoot><tr><td>Sum<td>2<tbody><tr><td>x<td>2</table>',
      '| a | b |\n| --- | --- |\n| x | 2 |\n| Sum | 2 |',
    ],
    [
      'a table without rows',
      '<div class=summary-table><div class=table-header>a</div><div class=table-header>b</div><div>1</div><div>2</div></div>',
      '| a | b |\n| --- | --- |\n| 1 | 2 |',
    ],
    [
      'a warning that a table lays out',
      '<div class=tip><table><tr><td rowspan=2><img src=i.png><th>Tip<tr><td>Rest.</table></div>',
      `> **Tip**\n>\n> ![](${URL}i.png)\n>\n> Tip\n>\n> Rest.`,
    ],
    ['a srcset', '<p>A <img srcset="s.png 1x, l.png 2x">', `A ![](${URL}l.png)`],
    [
      'KaTeX',
      `<span class=katex><span><math><semantics>${MATHML}${TEX}</semantics></math></span><span aria-hidden=true>πr2</span></span>`,
      '$\\pi r^2$',
    ],
    ['MathML', `<math display=block>${MATHML}</math>`, '$$πr^2$$'],
    ['MathJax 2', '<span class=MathJax>x1</span><script type="math/tex">x_1</script>', '$x_1$'],
    ['TeX for a script', 'So <span class=math>\\(a_1 * b\\)</span>', 'So $a_1 * b$'],
    ['bare TeX', '<script src=mathjax.js></script><p>So \\(a_1\\).', 'So $a_1$.'],
    ['a tag in TeX', '<span class=math>\\(&lt;img src=x&gt;\\)</span>', '$< img src=x>$'],
    ['prices', '$5 or $6', '\\$5 or \\$6'],
    [
      'line numbers in a cell',
      '<div class=highlight-py><table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table></div>',
      fence('a\nb', 'py'),
    ],
    ['line numbers in the code', '<pre><span class=linenos>1</span>a</pre>', fence('a')],
    [
      'a label and a Copy button',
      '<div><button>Copy</button><span class=lang>sh</span><pre>a</pre></div>',
      fence('a', 'sh'),
    ],
    ['no language', '<div class=highlight-default><pre>a</pre></div>', fence('a')],
    ['code by its style', '<div style="white-space: pre">a\n  b</div>', fence('a\n  b')],
    [
      'code by its font',
      '<style>.c{font-family:Courier}</style>Run <span class=c>a*</span>',
      'Run `a*`',
    ],
    [
      'tabs',
      `<div><div role=tablist><button role=tab>A</button><button role=tab>B</button></div>
       <div role=tabpanel>One</div><div role=tabpanel hidden>Two</div></div>`,
      '**A**\n\nOne\n\n**B**\n\nTwo',
    ],
    [
      'a warning',
      '<div class="admonition warning"><p class=admonition-title>Hot</p><p>Wait.</div>',
      '> **Warning: Hot**\n>\n> Wait.',
    ],
    ['details', '<details><summary>More</summary>Words</details>', '> **More**\n>\n> Words'],
    ['a permalink', '<h2>A<a class=headerlink href="#a">¶</a></h2>', '## A'],
    ['"On this page"', '<h1>T</h1><p>On this page<ul><li><a href="#a">A</a></ul><p>B', '# T\n\nB'],
    [
      'a section named like furniture',
      `<p>${PROSE}<div class=section id=cookies><h2>Cookies</h2><p>Kept.</div>`,
      `${PROSE}\n\n## Cookies\n\nKept.`,
    ],
    [
      'rowspan',
      '<table><tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3</table>',
      '| a | b |\n| --- | --- |\n| 1 | 2 |\n| 1 | 3 |',
    ],
    [
      'a table without a header',
      '<table><tr><td>1<td>2<tr><td>3<td>4</table>',
      '|  |  |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |',
    ],
    [
      'a table that lays out the page',
      `<table><tr><td>A<td>B<tr><td>C<td>${`<p>${PROSE}`.repeat(4)}</table>`,
      `A\n\nB\n\nC${`\n\n${PROSE}`.repeat(4)}`,
    ],
    ['a list straight in a list', '<ul><li>a</li><ul><li>b</ul><li>c</ul>', '- a\n  - b\n- c'],
    ['an item left open', '<ul><li><span>a<li>b</ul>', '- a\n- b'],
    ['bold left open', '<p><b>a<p>b</b> c', '**a**\n\n**b** c'],
    ['bold that ends inside a block', '<b><p>a</b> b</p>', '**a** b'],
    [
      'a shadow root',
      '<x-y><template shadowrootmode=open><h2><slot name=t></slot></h2><slot></slot></template><p>B</p><span slot=t>A</span></x-y>',
      '## A\n\nB',
    ],
  ])('writes %s', (_, html, expected) => expect(markdown(html)).toBe(expected));
});

describe('the choice of content', () => {
  const textOf = (html) => mainText(html).text;

  it('leaves out the menu of a page that a table lays out', () => {
    const menu = ['Home', 'News', 'Help', 'Bugs', 'Files'].map(
      (name) => `<li><a href=/${name}>${name}</a>`,
    );
    const html = `<h1>Harbour</h1><table><tr><td><ul>${menu.join('')}</ul><td><p>${PROSE}<p>${MORE}</table>`;
    expect(textOf(html)).toBe(`Harbour\n${PROSE}\n${MORE}`);
  });

  it.each([
    ['an article', 'article', [PROSE, MORE], false],
    ['a question', 'article', [PROSE], true],
    ['a thread', 'website', [PROSE, MORE], true],
  ])('decides on the comments below %s, however likely they seem', (_, type, own, areKept) => {
    const design = Array.from({ length: 70 }, (_, at) => `<div class=c${at}></div>`).join('');
    const page = measurementsOf(
      outlineOf(`<meta property=og:type content=${type}>${design}<h1>Harbour</h1><p>${own.join('<p>')}
        <div id=comments><p>I was on that ferry, and it was not full at all.</div>`),
    );
    const text = chooseBlocks(page, () => new Float64Array(page.blocks.length).fill(1))
      .map((block) => block.text)
      .join();
    expect(text).toContain(PROSE);
    expect(text.includes('I was on')).toBe(areKept);
  });

  it.each([
    ['a sentence', '<p>See <a href=/t>the timetable</a>.'],
    ['part of a list', '<ul><li><p>See <a href=/t>the timetable</a></ul>'],
  ])('keeps a last line of links that is %s', (_, last) => {
    expect(textOf(`<h1>Harbour</h1><p>${PROSE}<p>${MORE}${last}`)).toContain('timetable');
  });

  it("keeps a page's own header", () => {
    const html = `<title>x(1)</title><div id=header><h1>x(1)</h1><h2>NAME</h2><p>x - does it</div>
      <div id=content><h2>USE</h2><p>${PROSE}</div>`;
    expect(textOf(html)).toBe(`x(1)\nNAME\nx - does it\nUSE\n${PROSE}`);
  });

  it("leaves out a site's name and slogan", () => {
    const html = `<title>Gazette - Storm</title><div id=header><h1>Gazette</h1><p>All the news</div>
      <div><h2>Storm</h2><p>${PROSE}</div>`;
    expect(textOf(html)).toBe(`Storm\n${PROSE}`);
  });

  it.each([
    ['in an element of its own', (article) => `<div class=story>${article}</div>`],
    [
      'with its headline apart',
      (article) => article.replace('</h1>', '</h1><div>') + '</div>',
      'feed',
    ],
    ['above a heading', (article) => `${article}<h2>More stories</h2>`],
  ])('takes a short article %s, and not the feed below', (_, wrap, name = '') => {
    const story = (n) =>
      `<div class=item><h3><a href="/${n}">Story ${n}</a></h3><p>Tale ${n} is long, and it goes on, and on, for some time yet.</div>`;
    const feed = Array.from({ length: 20 }, (_, n) => story(n)).join('');
    const article = `<h1>Storm</h1><p>${PROSE}</p><p>${MORE}</p>`;
    expect(
      textOf(`<title>Storm</title><main>${wrap(article)}<div class="${name}">${feed}</div></main>`),
    ).toBe(`Storm\n${PROSE}\n${MORE}`);
  });

  it('keeps the cards below an introduction', () => {
    const card = (n) =>
      `<div class=card><h3><a href="/${n}">Guide ${n}</a></h3><p>${n}. ${MORE}</div>`;
    const html = `<main><div><h1>Docs</h1><p>${PROSE}<p>${MORE}</div><div>${[1, 2, 3, 4, 5].map(card).join('')}</div></main>`;
    expect(textOf(html)).toContain('Guide 5');
  });

  it('obeys the selectors, and decides by itself where the content is not found', () => {
    const html =
      '<nav><p>Menu <b>x</b></p><p hidden>No</p></nav><main><p>Text<p class=ad2>Buy</main>';
    expect(mainText(html, { content: 'nav', drop: 'b' }).text).toBe('Menu');
    expect(mainText(html, { content: 'body' }).text).toBe('Menu x\nText\nBuy');
    expect(mainText(html, { content: '#none', drop: '.ad2' }).text).toBe('Text');
  });
});

it('gives headings and terms their anchors', () => {
  const { blocks } = mainContent(
    `<main><h1 id=a>A</h1><section id=b><span id=old></span><h2>B</h2><a name=c></a><h3>C</h3>
     <h3>D<a href="#d%C3%A9">#</a></h3><h3><a id=e></a>E</h3><h3>F</h3>
     <dl><dt id=g>G<dd>Text<dl><dt>H<dd>More</dl></dl></section></main>`,
    URL,
  );
  expect(blocks.map(({ text, heading, term }) => [text, heading ?? term])).toEqual([
    ['A', { level: 1, anchor: 'a' }],
    ['B', { level: 2, anchor: 'b' }],
    ['C', { level: 3, anchor: 'c' }],
    ['D', { level: 3, anchor: 'dé' }],
    ['E', { level: 3, anchor: 'e' }],
    ['F', { level: 3 }],
    ['G', { anchor: 'g' }],
    ['Text', undefined],
    ['H', {}],
    ['More', undefined],
  ]);
});

describe('what a browser shows', () => {
  const whole = (html) => mainMarkdown(html, URL).trimEnd();
  const ARTICLE = `<p>${PROSE} ${MORE}<p>${MORE} ${PROSE}`;
  const TEXT = `${PROSE} ${MORE}\n\n${MORE} ${PROSE}`;

  it.each([
    [
      `<form><p>Name <input value="Ada"><input type=hidden value=t><input type=password value=p>
        <p>Size <select><option>S<option selected>M</select> Cup <select><option>One<option>Two</select>
        <p><input type=radio checked> Hot <input type=radio> Cold <input hidden value=h><input type=submit value=Go>
        <p>Note <textarea>No milk\n&lt;3</textarea></form>`,
      'Name Ada\nSize M Cup One\n[x] Hot [ ] Cold\nNote No milk\n<3',
    ],
    [
      '<table><tr><th>Name<td><input readonly value=Ada><tr><th>Cups<td><input value=2></table>',
      'Name\tAda\nCups\t2',
    ],
    [
      '<form>Sort <select><option>Price</select><input name=q value=tea><input value=1></form>',
      'Sort',
    ],
  ])('of a form: %#', (html, text) => expect(mainText(`<main>${html}</main>`).text).toBe(text));

  it.each([
    ['Storm | Port News', '<h1>Port News</h1><h1>Storm</h1>', '# Storm'],
    ['Port News: Storm', '<div><h1>Port News</h1></div><h1>Storm</h1>', '# Storm'],
    ['Port News', '<h1><a href=/>Port News</a></h1><h1>Storm</h1>', '# Storm'],
    ['Storm - Port News', '<h1>Port News</h1><h2>Storm</h2>', '## Storm'],
    ['Storm', '<h1>Storm</h1><h1>Monday</h1>', '# Storm\n\n# Monday'],
    ['Storm - Monday', '<h1>Storm</h1><h2>Monday</h2>', '# Storm\n\n## Monday'],
  ])("is the page's own heading, under the title %s", (title, headings, kept) => {
    expect(whole(`<title>${title}</title>${headings}${ARTICLE}`)).toBe(`${kept}\n\n${TEXT}`);
  });

  it.each([
    [
      `<h1>Storm</h1><div id=siteSub>From Ports</div><a href=#nav>Jump to navigation</a> <a href=#s>Jump to search</a>
        <p><a href=#sum>Jump to the sums</a><div class=printfooter>Abgerufen von <a href=/s>s</a></div>`,
      `# Storm\n\n[Jump to the sums](${URL}#sum)`,
    ],
    ['<pre><code>a\nb</code><ul class=pre-numbering><li>1<li>2</ul></pre>', fence('a\nb')],
    ['<pre><ol><li>7<li>8</ol><code>a\nb</code></pre>', fence('a\nb')],
    ['<pre><ol><li>1<li>2</ol></pre>', fence('1\n2')],
    ['<pre><a href=/f>[docs]</a>def f(): x<a href=/i>[0]</a></pre>', fence('def f(): x[0]')],
    [
      `<table><tr><th rowspan=2>Tea<th colspan=2>2030<th colspan=2>2031<tr><th>Q1<th>Q2<th>Q1<th>Q2
        <tr><td>Assam<td>1<td>2<td>3<td>4</table>`,
      '| Tea | 2030 Q1 | 2030 Q2 | 2031 Q1 | 2031 Q2 |\n| --- | --- | --- | --- | --- |\n| Assam | 1 | 2 | 3 | 4 |',
    ],
    [
      '<table><tr><th>a<th>b<tr><td><b>1</b><td><b>2</b><tr><td>3<td>4</table>',
      '| a | b |\n| --- | --- |\n| **1** | **2** |\n| 3 | 4 |',
    ],
    [
      `<table><tr><th colspan=2>Ports<tr><td>Home<td>${ARTICLE}<tr><td colspan=2>Write<tr><td colspan=2>Call</table>`,
      `Ports\n\nHome\n\n${TEXT}\n\nWrite\n\nCall`,
    ],
  ])('as Markdown: %#', (html, expected) => expect(markdown(html)).toBe(expected));
});
