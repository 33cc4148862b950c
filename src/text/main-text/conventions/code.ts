import { names } from '../../html/characters.js';
import {
  attribute,
  classes,
  classOf,
  closest,
  drop,
  find,
  glance,
  isElement,
  setAttribute,
  shortText,
  type Element,
  type Node,
} from '../element.js';
import { BLOCK } from '../tags.js';
import { LANGUAGE, type Convention } from './convention.js';

const NAMED_LANGUAGE =
  /(?:^|\s)(?:(?:language|lang|highlight(?:-source)?|src)-|brush:\s*|(?:sourceCode|hljs) (?!language-|lang-))([\w+#.-]+)/gi;
// Hexo and TypeDoc give the language as a bare class.
const BARE_LANGUAGE = /^(?:highlight )?([a-z+#\d]{1,12})$/;
const NO_LANGUAGE = names(`default none text plain plaintext txt nohighlight undefined null auto
  rouge sourcecode highlight hljs code literal chroma shiki wrapper container notranslate numbersource`);
const LABEL = classes('(?:code-?)?lang(?:uage)?(?:[-_]?(?:label|name|badge|tag))?');
const LINE = classes('(?:token-|code-)?line');
const COPY = /^(?:copy(?: code| to clipboard)?|copied!?|复制(?:代码)?)$/i;
const TO_MANUAL = /^\[(?:docs?|source)\]$/i;
const LABEL_HOLDER = names('div span button a small label header figcaption clipboard-copy');
// An element with more children than this is no wrapper of one code block.
const MAX_WRAPPED = 9;

const isPre = ({ tag }: Element): boolean => tag === 'pre';

function languagesOf(element: Element, mayBeBare: boolean): string[] {
  const names = classOf(element);
  return [
    attribute(element, 'data-language'),
    attribute(element, 'data-lang'),
    ...Array.from(names.matchAll(NAMED_LANGUAGE), (match) => match[1] ?? ''),
    mayBeBare ? (BARE_LANGUAGE.exec(names)?.[1] ?? '') : '',
  ];
}

/** The elements around a code block that may be there only for it, innermost first. */
function wrappersOf(pre: Element): Element[] {
  const wrappers: Element[] = [];
  closest(
    pre,
    (outer) => {
      const isProse = (child: Element | string): boolean =>
        isElement(child) && /^(?:p|h\d|ul|ol)$/.test(child.tag);
      if (outer.children.length > MAX_WRAPPED || outer.children.some(isProse)) return true;
      wrappers.push(outer);
      return false;
    },
    7,
  );
  return wrappers;
}

/** Drops the Copy button and the language's label. Returns the label's text, if its class shows that it names the language. */
function dropToolbar(wrapper: Element, language: string, levels = 3): string {
  let label = '';
  for (const child of wrapper.children.slice(0, MAX_WRAPPED)) {
    if (!isElement(child) || !LABEL_HOLDER.has(child.tag)) continue;
    if (attribute(child, 'role').startsWith('tab') || /\btab/.test(classOf(child))) continue;
    const text = find(child, isPre) ? undefined : shortText(child)?.toLowerCase();
    if (!text) continue;
    const isLabel = LABEL.test(classOf(child)) && !text.includes(' ');
    if (isLabel) label = text;
    if (isLabel || child.tag === 'button' || text === language || COPY.test(text)) drop(child);
    else if (levels > 1) label = dropToolbar(child, language, levels - 1) || label;
  }
  return label;
}

const isLine = (node: Node | undefined): node is Element =>
  isElement(node) &&
  node.tag === 'span' &&
  (LINE.test(classOf(node)) || /display\s*:\s*block/i.test(attribute(node, 'style')));

/** Some highlighters put no line break between lines, and stack them with CSS. Such lines become blocks. */
function breakLines({ children }: Element): void {
  for (const [at, line] of children.entries()) {
    if (isLine(line) && isLine(children[at + 1])) line.tag = 'div';
  }
}

function readCodeBlock(pre: Element): void {
  pre.tag = 'pre';
  const code = pre.children.slice(0, MAX_WRAPPED).filter(isElement);
  [pre, ...code].forEach(breakLines);
  const wrappers = wrappersOf(pre);
  const isLanguage = (name: string): boolean =>
    /^[\w+#.-]{1,30}$/.test(name) && !NO_LANGUAGE.has(name);
  let language = [
    ...code.filter(({ tag }) => tag === 'code').flatMap((inner) => languagesOf(inner, true)),
    ...languagesOf(pre, false),
    ...wrappers.flatMap((outer) => languagesOf(outer, classOf(outer).startsWith('highlight '))),
  ]
    .map((name) => name.toLowerCase())
    .find(isLanguage);
  for (const wrapper of wrappers.slice(0, 3)) {
    if (wrapper.tag !== 'div' && wrapper.tag !== 'figure') break;
    const label = dropToolbar(wrapper, language ?? '');
    if (isLanguage(label)) language ??= label;
  }
  if (language) setAttribute(pre, LANGUAGE, language);
}

const leadingText = (element: Element): string[] =>
  glance(element).filter((node) => typeof node === 'string');

function countsLines(gutter: Element): boolean {
  const lines = leadingText(gutter).join(' ').trim().split(/\s+/).map(Number);
  const counts = lines.every((line, at) => line === (lines[0] ?? 0) + at);
  return counts && (lines.length > 1 || lines[0] === 1);
}

export const CODE: readonly Convention[] = [
  { tags: names('pre xmp listing'), rewrite: readCodeBlock },
  {
    // Doxygen writes a code block as a `div.fragment` with a `div.line` for each line.
    classes: /^fragment$/,
    rewrite(element) {
      if (find(element, (inner) => classOf(inner) === 'line')) readCodeBlock(element);
    },
  },
  {
    // A `<code>` of several lines that is alone in its block is a code block, even without `<pre>`.
    tags: names('code'),
    rewrite(code) {
      const { parent, children } = code;
      if (!parent || parent.children.length > 3 || !BLOCK.has(parent.tag)) return;
      const isAlone = parent.children.every(
        (node) => node === code || (!isElement(node) && !node.trim()),
      );
      if (!isAlone || !/^(?:div|figure|section|article|main|body)$/.test(parent.tag)) return;
      const hasLines = children.some((node) =>
        isElement(node) ? node.tag === 'br' : node.trim().includes('\n'),
      );
      if (hasLines && !closest(code, isPre)) readCodeBlock(code);
    },
  },
  {
    classes: classes(`lnt? gutter pre-numbering [\\w-]{0,20}-gutter blob-num hljs-ln-numbers
      [\\w-]{0,30}line-?(?:nos?|nums?|numbers?)(?:div|-rows|-wrapper)?`),
    rewrite(numbers) {
      if (/^(?:pre|code)$/.test(numbers.tag) && !classOf(numbers).startsWith('lineno')) return;
      const text = leadingText(numbers).join('');
      // Some put such a class on the wrapper of the code itself.
      if (/^[\d\s]+$/.test(text) && (numbers.tag === 'td' || !find(numbers, isPre))) drop(numbers);
    },
  },
  {
    // Whatever its class, a cell that counts from one line to the next beside code is a gutter.
    tags: names('tr'),
    rewrite({ children }) {
      if (children.length > 5) return;
      const [gutter, code, more] = children.filter(isElement);
      if (!gutter || !code || more || !find(gutter, isPre) || !find(code, isPre)) return;
      if (countsLines(gutter)) drop(gutter);
    },
  },
  {
    // So is a list that does so inside a code block. A link to the manual is no code either.
    tags: names('ul ol a'),
    rewrite(extra) {
      const pre = closest(extra, isPre, 3);
      if (!pre) return;
      const isBesideCode =
        extra.parent!.children.length > 1 || (extra.parent !== pre && pre.children.length > 1);
      if (
        extra.tag === 'a'
          ? TO_MANUAL.test(shortText(extra) ?? '')
          : isBesideCode && countsLines(extra)
      )
        drop(extra);
    },
  },
];
