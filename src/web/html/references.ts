import { cssReferences, loadsSomething, type Mention } from './css.js';
import { decodeValue } from '../../text/html/characters.js';
import type { Namespace, Span, Tag } from '../../text/html/tag.js';
import { allBut, scanTags, type Scan } from '../../text/html/tokenizer.js';
import { findInValue, refreshUrls, scriptUrls, srcsetUrls } from './values.js';
import { forgeryTokenIn, signOfLink, type ActionSign } from './action-marks.js';

/**
 * `page`: where the document leads. `embedded`: what a browser loads to show it.
 * `related`: any other `<link>` (canonical, alternate, next), which a crawl does not follow.
 */
type ReferenceKind = 'page' | 'embedded' | 'related';

export interface Reference extends Mention {
  readonly kind: ReferenceKind;
  /** What surrounds the URL. `url` is a whole attribute value, which may have no quotes. */
  readonly syntax: 'url' | 'srcset' | 'refresh' | 'css' | 'script';
  /** Whether character references count here, so that a replacement must write `&` as `&amp;`. */
  readonly escaped: boolean;
  /** The name of the element, and the offset of its start tag. */
  readonly element: string;
  readonly tagStart: number;
}

export interface HtmlReferences {
  /** In the order of their tags. */
  readonly references: readonly Reference[];
  /** The first `<base href>`, which applies to all of them. */
  readonly base: Mention | undefined;
  /** How the page says that a link acts, if it does. */
  readonly signOf: (reference: Reference) => ActionSign | undefined;
  /** Each `<meta name content>`, with the name in lower case. */
  readonly metas: readonly { readonly name: string; readonly content: string }[];
}

/** `onTag` and `onText` let a caller gather ids or link text in the same pass. */
export interface ReferenceOptions extends Partial<Scan> {
  /** Lists only the kind `page`, and looks at far fewer tags. */
  readonly pagesOnly?: boolean;
}

interface Rule {
  readonly attribute: string;
  /** A function where it depends on other attributes; undefined if the value is then no link. */
  readonly kind: ReferenceKind | ((tag: Tag) => ReferenceKind | undefined);
  readonly syntax: Reference['syntax'];
}

const rule = (attribute: string, kind: Rule['kind'], syntax: Rule['syntax'] = 'url'): Rule => ({
  attribute,
  kind,
  syntax,
});

const when =
  (attribute: string, value: string, kind: ReferenceKind): Rule['kind'] =>
  (tag) =>
    tag.attribute(attribute)?.toLowerCase() === value ? kind : undefined;

const byElement = (rules: Record<string, Rule[]>): ReadonlyMap<string, readonly Rule[]> =>
  new Map(
    Object.entries(rules).flatMap(([names, list]) => names.split(' ').map((name) => [name, list])),
  );

/** SVG's older `xlink:href` yields to `href`. */
const svgHref = (kind: ReferenceKind): Rule[] => [
  rule('href', kind),
  rule('xlink:href', (tag) => (tag.valueSpan('href') ? undefined : kind)),
];

/** Where lazy loaders keep a URL until the element is in view. Braces mark a script's template. */
const lazy = (names: string, syntax?: Rule['syntax']): Rule[] =>
  names.split(' ').map((name) => {
    const attribute = `data-${name}`;
    return rule(
      attribute,
      (tag) => (tag.attribute(attribute)?.includes('{') ? undefined : 'embedded'),
      syntax,
    );
  });

const RULES: Record<Namespace, ReadonlyMap<string, readonly Rule[]>> = {
  html: byElement({
    'a area': [rule('href', 'page')],
    'frame iframe': [rule('src', 'page')],
    meta: [rule('content', when('http-equiv', 'refresh', 'page'), 'refresh')],
    link: [rule('href', kindOfLink), rule('imagesrcset', kindOfLink, 'srcset')],
    // Browsers read <image> as <img>.
    'img image source': [
      rule('src', 'embedded'),
      rule('srcset', 'embedded', 'srcset'),
      ...lazy('src lazy-src original'),
      ...lazy('srcset lazy-srcset', 'srcset'),
    ],
    'script audio track embed': [rule('src', 'embedded')],
    video: [rule('src', 'embedded'), rule('poster', 'embedded'), ...lazy('src poster')],
    object: [rule('data', 'embedded')],
    input: [rule('src', when('type', 'image', 'embedded'))],
    'body table thead tbody tfoot tr td th': [rule('background', 'embedded')],
  }),
  svg: byElement({ a: svgHref('page'), 'image use feimage script': svgHref('embedded') }),
  math: byElement({}),
};
const STYLE = rule('style', 'embedded', 'css');
const ONCLICK = rule('onclick', 'page', 'script');
const NO_PAGE_LINKS = allBut(
  'a area frame iframe meta base input template /template'.split(' '),
  'onclick',
);
/** Each is looked for in every link. */
const MAX_TOKENS = 16;
const FINDERS = {
  srcset: srcsetUrls,
  refresh: refreshUrls,
  css: cssReferences,
  script: scriptUrls,
};

const EMBEDDING =
  /^(stylesheet|manifest|(module)?preload|(.*-)?icon(-precomposed)?|apple-touch-startup-image)$/;
const HINT = /^(dns-prefetch|preconnect|prefetch|prerender)$/;

function kindOfLink(tag: Tag): ReferenceKind | undefined {
  const relations = (tag.attribute('rel') ?? '').toLowerCase().split(/\s+/);
  if (relations.some((relation) => EMBEDDING.test(relation))) return 'embedded';
  return relations.some((relation) => HINT.test(relation)) ? undefined : 'related';
}

/** Every URL that an HTML text names, and where it stands. */
export function htmlReferences(html: string, options: ReferenceOptions = {}): HtmlReferences {
  const { xml = false, pagesOnly = false } = options;
  const references: Reference[] = [];
  const metas: { name: string; content: string }[] = [];
  const signs = new Map<number, ActionSign>();
  const tokens: string[] = [];
  let base: Mention | undefined;
  let openStyle: { readonly tagStart: number; readonly isRaw: boolean } | undefined;
  let templateDepth = 0;

  function apply({ attribute, kind: kindOf, syntax }: Rule, tag: Tag): void {
    const span = tag.valueSpan(attribute);
    if (span === undefined) return;
    const kind = typeof kindOf === 'string' ? kindOf : kindOf(tag);
    if (kind === undefined || (pagesOnly && kind !== 'page')) return;

    const source = html.slice(span.start, span.end);
    const { name: element, start: tagStart } = tag;
    if (syntax !== 'url') {
      const found = findInValue(source, FINDERS[syntax]);
      addAll(found, span, { kind, syntax, escaped: true, element, tagStart });
      const sign = syntax === 'script' && found[0] && signOfLink(tag, found[0].href, html);
      if (sign) signs.set(tagStart, sign);
      return;
    }
    const href = decodeValue(source);
    if ((kind !== 'embedded' && attribute !== 'src') || loadsSomething(href)) {
      const { start, end } = span;
      references.push({ href, start, end, kind, syntax, escaped: true, element, tagStart });
      const sign = kind === 'page' && signOfLink(tag, href, html);
      if (sign) signs.set(tagStart, sign);
    }
  }

  function addAll(found: Mention[], within: Span, rest: Omit<Reference, keyof Mention>): void {
    for (const { href, start, end } of found) {
      references.push({ href, start: within.start + start, end: within.start + end, ...rest });
    }
  }

  function readDocumentFacts(tag: Tag): void {
    if (tag.name === 'base') {
      const span = tag.valueSpan('href');
      base ??= span && { href: tag.attribute('href')!, ...span };
    } else if (tag.name === 'meta') {
      const name = tag.attribute('name')?.trim().toLowerCase();
      const content = tag.attribute('content');
      if (name !== undefined && content !== undefined) metas.push({ name, content });
    }
    const token = (tag.name === 'meta' || tag.name === 'input') && forgeryTokenIn(tag);
    if (token && tokens.length < MAX_TOKENS && !tokens.includes(token))
      tokens.push(token, token.replace(/[+/=]/g, encodeURIComponent));
  }

  /** A template's content is no part of the page, unless it is a declarative shadow root. */
  function followTemplate(tag: Tag): void {
    if (tag.closing) templateDepth = Math.max(0, templateDepth - 1);
    else if (tag.namespace !== 'html' || (xml && tag.selfClosing)) return;
    else if (templateDepth > 0 || !tag.valueSpan('shadowrootmode')) templateDepth++;
  }

  function onTag(tag: Tag): void {
    openStyle = undefined;
    if (tag.name === 'template') followTemplate(tag);
    if (templateDepth > 0) return;
    options.onTag?.(tag);
    if (tag.closing) return;

    const rules = RULES[tag.namespace].get(tag.name);
    if (rules) for (const each of rules) apply(each, tag);
    apply(ONCLICK, tag);
    if (tag.namespace === 'html') readDocumentFacts(tag);
    if (pagesOnly) return;
    apply(STYLE, tag);
    if (tag.name === 'style' && tag.namespace !== 'math') {
      const isRaw = tag.namespace === 'html' && !xml;
      if (isRaw || !tag.selfClosing) openStyle = { tagStart: tag.start, isRaw };
    }
  }

  function onText(start: number, end: number): void {
    if (templateDepth === 0) options.onText?.(start, end);
    if (openStyle === undefined) return;
    const { tagStart, isRaw } = openStyle;
    const css = html.slice(start, end);
    const escaped = !isRaw && !html.endsWith('<![CDATA[', start) && !css.includes('<![CDATA[');
    const found = escaped ? findInValue(css, cssReferences) : cssReferences(css);
    addAll(
      found,
      { start, end },
      { kind: 'embedded', syntax: 'css', escaped, element: 'style', tagStart },
    );
  }

  const needsAll = !pagesOnly || options.onTag || options.onText;
  scanTags(
    html,
    needsAll ? { xml, onTag, onText, skip: options.skip } : { xml, onTag, skip: NO_PAGE_LINKS },
  );
  const signOf = ({ kind, href, tagStart }: Reference): ActionSign | undefined =>
    tokens.length > 0 && kind === 'page' && tokens.some((token) => href.includes(token))
      ? 'marked'
      : signs.get(tagStart);
  return { references, base, metas, signOf };
}
