import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { expect, it } from 'vitest';
import { mainContent } from '../../src/text/main-text/index.js';

// Content is made as a tree, written as HTML, converted, and read back by a CommonMark and GFM parser.
// Inline content is compared a character at a time, each with its marks, as marks can nest either way.

const TRICKY =
  `* ** _ __ a_b \` \`\` ~ ~~ # ## - --- + = > 1. 2) ! [ ] [x] (y) [a]: [^1] | \\ < <b> </p>
  & &amp; &#35; $ $5 . , " : :-: ( ) 汉字 é 。 € 😀`.split(/\s+/);
const word = fc.oneof(fc.constantFrom('one', 'two', 'x', '42'), fc.constantFrom(...TRICKY));
const words = fc
  .array(fc.tuple(fc.constantFrom('', ' '), word, fc.constantFrom('', ' ')), {
    minLength: 1,
    maxLength: 3,
  })
  .map((parts) => parts.flat().join(''));
const url = fc.constantFrom('https://a.test/', 'https://a.test/b_c*d?e=1&copy;=2');
const some = (item, maxLength = 3) => fc.array(item, { minLength: 1, maxLength });

function inlines(depth, inLink = false) {
  const leaves = [
    words.map((text) => ({ tag: 'text', text })),
    words.map((text) => ({ tag: 'code', text })),
    fc.record({ tag: fc.constant('img'), url, text: word }),
  ];
  if (depth === 0) return some(fc.oneof(leaves[0], ...leaves));
  const marked = fc.record({
    tag: fc.constantFrom('strong', 'em', 'del', 'sup', 'sub'),
    children: inlines(depth - 1, inLink),
  });
  const link = fc.record({ tag: fc.constant('a'), url, children: inlines(depth - 1, true) });
  return some(fc.oneof(leaves[0], ...leaves, marked, marked, ...(inLink ? [] : [link])));
}

const node = (tag, fields) => fc.record({ tag: fc.constant(tag), ...fields });
const paragraph = node('p', { lines: some(inlines(2), 2) });
const heading = node('heading', { level: fc.integer({ min: 2, max: 6 }), line: inlines(1) });
const code = node('pre', {
  language: fc.constantFrom('', 'js', 'c++'),
  text: fc
    .array(fc.oneof(words, fc.constantFrom('', '```', '    four')), { maxLength: 3 })
    .map((lines) => ['  first', ...lines, 'last'].join('\n')),
});
const table = fc.integer({ min: 2, max: 3 }).chain((width) => {
  const row = (cell) => fc.array(cell, { minLength: width, maxLength: width });
  const plain = words.map((text) => [{ tag: 'text', text }]);
  return node('table', { head: row(plain), rows: some(row(inlines(1)), 2) });
});

function blocks(depth) {
  if (depth === 0) return some(fc.oneof(paragraph, code), 2);
  const item = fc.record({
    checked: fc.constantFrom(null, null, true, false),
    first: paragraph,
    rest: fc.oneof(fc.constant([]), blocks(depth - 1)),
  });
  return some(
    fc.oneof(
      paragraph,
      heading,
      code,
      table,
      node('blockquote', { children: blocks(depth - 1) }),
      node('list', { start: fc.constantFrom(null, null, 1, 9), items: some(item) }),
    ),
  );
}

const escaped = (text) => text.replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const all = (nodes) => nodes.map(html).join('');
const cells = (tag, row) => `<tr>${row.map((cell) => `<${tag}>${all(cell)}</${tag}>`).join('')}`;

function html(node) {
  switch (node.tag) {
    case 'text':
      return escaped(node.text);
    case 'code':
      return `<code>${escaped(node.text)}</code>`;
    case 'img':
      return `<img src="${escaped(node.url)}" alt="${escaped(node.text)}">`;
    case 'a':
      return `<span><a href="${escaped(node.url)}">${all(node.children)}</a></span>`;
    case 'p':
      return `<p>${node.box ?? ''}${node.lines.map(all).join('<br>')}</p>`;
    case 'heading':
      return `<h${node.level}>${all(node.line)}</h${node.level}>`;
    case 'pre':
      return `<pre><code class="language-${node.language}">${escaped(node.text)}</code></pre>`;
    case 'table':
      return `<table>${cells('th', node.head)}${node.rows.map((row) => cells('td', row)).join('')}</table>`;
    case 'list': {
      const items = node.items.map(({ checked, first, rest }) => {
        const box = checked === null ? '' : `<input type="checkbox"${checked ? ' checked' : ''}> `;
        return `<li>${all([{ ...first, box }, ...rest])}</li>`;
      });
      return node.start
        ? `<ol start=${node.start}>${items.join('')}</ol>`
        : `<ul>${items.join('')}</ul>`;
    }
    default:
      return `<${node.tag}>${all(node.children)}</${node.tag}>`;
  }
}

const characters = (text: string, marks: string[]) =>
  Array.from(text, (character) =>
    character === ' ' ? ' ' : `${character}{${[...new Set(marks)].toSorted().join()}}`,
  );
const spelt = (items) => items.flat(Infinity).join('').replace(/ +/g, ' ').trim();

function wantedInline(nodes, marks = []) {
  return nodes.map(({ tag, text, url, children }) => {
    if (tag === 'img') return characters('▣', [...marks, `${text}@${url}`]);
    if (children) return wantedInline(children, [...marks, url ?? tag]);
    return characters(text, tag === 'code' ? [...marks, tag] : marks);
  });
}

// A heading is bold already.
const unbold = (text) => text.replace(/,strong(?=[,}])|(?<=\{)strong,?/g, '');

function wanted(node) {
  const line = (nodes) => spelt(wantedInline(nodes));
  switch (node.tag) {
    case 'p':
      return ['paragraph', node.lines.map(line).join('\n')];
    case 'heading':
      return ['heading', node.level, unbold(line(node.line))];
    case 'pre':
      return ['code', node.language, node.text];
    case 'table':
      return ['table', [node.head, ...node.rows].map((row) => row.map(line))];
    case 'list':
      return [
        'list',
        node.start,
        node.items.map((i) => [i.checked, [i.first, ...i.rest].map(wanted)]),
      ];
    default:
      return ['blockquote', node.children.map(wanted)];
  }
}

const MARK_OF_TYPE = { strong: 'strong', emphasis: 'em', delete: 'del' };

function foundInline(nodes, marks = []) {
  return nodes.map(({ type, value, url, alt, children }) => {
    if (type === 'html') {
      const [, end, tag] = /^<(\/?)(strong|em|del|sup|sub|code)>$/.exec(value) ?? [];
      if (!tag) return value === '<!---->' ? [] : [`unexpected ${value}`];
      marks = end ? marks.toSpliced(marks.lastIndexOf(tag), 1) : [...marks, tag];
      return [];
    }
    if (type === 'break') return ['\n'];
    if (type === 'image') return characters('▣', [...marks, `${alt}@${url}`]);
    if (children) return foundInline(children, [...marks, url ?? MARK_OF_TYPE[type]]);
    return characters(value ?? type, type === 'inlineCode' ? [...marks, 'code'] : marks);
  });
}

function found(node) {
  const line = ({ children }) => spelt(foundInline(children));
  switch (node.type) {
    case 'paragraph':
      return [node.type, line(node)];
    case 'heading':
      return [node.type, node.depth, line(node)];
    case 'code':
      return [node.type, node.lang ?? '', node.value];
    case 'table':
      return [node.type, node.children.map((row) => row.children.map(line))];
    case 'list':
      return [node.type, node.start, node.children.map((i) => [i.checked, i.children.map(found)])];
    default:
      return [node.type, node.children?.map(found)];
  }
}

it('writes Markdown that a GFM parser reads as the same words and structure', () => {
  fc.assert(
    fc.property(blocks(2), (content) => {
      const page = mainContent(`<main>${all(content)}</main>`, 'https://a.test/page');
      const markdown = page.blocks.map((block) => block.markdown).join('\n\n');
      const tree = fromMarkdown(markdown, {
        extensions: [gfm()],
        mdastExtensions: [gfmFromMarkdown()],
      });
      expect(tree.children.map(found), `${all(content)}\n${markdown}\n`).toEqual(
        content.map(wanted),
      );
    }),
    { seed: 15, numRuns: 150 },
  );
}, 120_000);
