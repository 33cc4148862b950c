import { decodeHTML } from 'entities/decode';
import type { Nodes } from 'mdast';
import { FRONT_MATTER } from '../text/corpus/plain-blocks.js';
import { applyEdits } from '../text/format/edits.js';
import { parseMarkdown, definitionsIn } from '../text/format/markdown.js';
import { escapeMarkup, markup } from '../text/format/markup.js';
import { htmlReferences } from '../web/html/references.js';
import { parseUrl } from '../web/url/url.js';
import GithubSlugger from 'github-slugger';

/** A forge shows these tags as text. Left in, they would swallow what follows or move every link. */
const FILTERED_TAG =
  /<(?=\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext|template|base|meta|link)\b)/gi;
const HTML_HEADING = /<h[1-6]\b[^<>]*>((?:(?!<\/?h[1-6]\b)[^])*)/gi;
const EXPLICIT_ID = /\{:?\s*#([^\s{}]+)[^{}]*\}\s*$/;
const CODE_TAG = /^<(\/?)(?:code|kbd|samp|tt)[\s>]/i;
/** A placeholder of Liquid, Jinja, Hugo or JSX. It cannot be checked until the site is built. */
const PLACEHOLDER = /^\{|\{[{%]/;

/** In MDX, indentation makes no code, and Markdown goes on right inside a component. The lines keep their numbers. */
const mdxAsMarkdown = (source: string): string =>
  source
    .replace(/\{\/\* *(#[\w-]+) *\*\/\}/g, '{$1}')
    .replace(/\{\/\*(?:(?!\{\/\*)[^])*?\*\/\}/g, (comment) => comment.replace(/.+/g, ''))
    .replace(/^[ \t]+/gm, '')
    .replace(/^<\/?[A-Z][^<>\n]*>[ \t]*$/gm, '');

/**
 * A Markdown file's anchors and links as HTML, each on the line that it has in the source. So the
 * check reads it as it reads any page.
 *
 * @param root The path of the URL that `/` stands for. Without it, only the anchors are given.
 */
export function markdownAsHtml(source: string, root: string | undefined, isMdx: boolean): string {
  const text = (isMdx ? mdxAsMarkdown(source) : source)
    .replace(/\r\n?/g, '\n')
    .replace(FRONT_MATTER, (head) => head.replace(/.+/g, ''));
  const nodes = nodesOf(parseMarkdown(text), (children) => outsideFormulas(children, text));
  const definitions = definitionsIn(nodes);
  const slugger = new GithubSlugger();
  const anchor = (id: string | undefined): string =>
    id ? markup`<span id="${id}"></span>`.html : '';

  let isInCode = false;

  function htmlOf(node: Nodes): string {
    const url =
      'url' in node
        ? node.url
        : 'referenceType' in node
          ? definitions.get(node.identifier)
          : undefined;
    switch (node.type) {
      case 'paragraph':
        isInCode = false;
        return '';
      case 'heading':
        return anchor(slugger.slug(textOf(node))) + anchor(EXPLICIT_ID.exec(textOf(node))?.[1]);
      case 'link':
      case 'linkReference':
        // A URL in running text may be an example, such as http://localhost:PORT.
        if (isBare(node, text) && (isInCode || !parseUrl(url ?? ''))) return '';
        return markup`<a href="${url}">${textOf(node, true)}</a>`.html;
      case 'image':
      case 'imageReference':
        return markup`<img src="${url}" alt="${textOf(node, true)}">`.html;
      case 'html': {
        const code = CODE_TAG.exec(node.value);
        if (code) isInCode = code[1] === '';
        const titles = [...node.value.matchAll(HTML_HEADING)].map(([, inner = '']) =>
          decodeHTML(inner.replace(/<[^<>]*>/g, '')).trim(),
        );
        return (
          titles.map((title) => anchor(slugger.slug(title))).join('') +
          node.value.replace(FILTERED_TAG, '&lt;')
        );
      }
      default:
        return '';
    }
  }

  let [html, line, wanted] = ['', 1, 1];
  for (const node of nodes) {
    // The parser gives no position to some bare URLs, so they stay on the line of the node before.
    wanted = node.position?.start.line ?? wanted;
    const piece = htmlOf(node);
    if (piece === '') continue;
    html += '\n'.repeat(Math.max(0, wanted - line)) + piece;
    line = Math.max(line, wanted) + piece.split('\n').length - 1;
  }
  return withRoot(html, root);
}

/** Whether a link is a URL in running text, with neither brackets nor angle brackets. */
const isBare = ({ position }: Nodes, text: string): boolean =>
  !position || !'[<'.includes(text.charAt(position.start.offset ?? 0));

/** As on GitHub, `$5 and $6` is none: a formula has no space inside its dollars, and no letter or digit outside. */
const FORMULA = /^\$\$[^]*\$\$$|(?<![\w$\\])(\$\$?)(?![\s$])[^$\n]*(?<![\s\\])\1(?![\w$])/g;

/** The children of a node, without those between the dollars of a formula, where `a[i](x)` is no link. */
function outsideFormulas(children: readonly Nodes[], text: string): readonly Nodes[] {
  if (!children.some((node) => node.type === 'text' && node.value.includes('$'))) return children;
  // Each child that is no text stands as one character.
  const pieces = children.map((node) => {
    if (node.type !== 'text') return '·';
    return node.position
      ? text.slice(node.position.start.offset, node.position.end.offset)
      : node.value;
  });
  const masked = pieces.join('').replace(FORMULA, (formula) => '$'.repeat(formula.length));
  let end = 0;
  return children.filter((node, at) => {
    end += pieces[at]!.length;
    return node.type === 'text' || masked[end - 1] !== '$';
  });
}

/** All the nodes of a tree, in document order. It does not recurse, so any depth is safe. */
function nodesOf(root: Nodes, wanted = (children: readonly Nodes[]) => children): Nodes[] {
  const nodes: Nodes[] = [];
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    nodes.push(node);
    if ('children' in node)
      for (const child of wanted(node.children).toReversed()) waiting.push(child);
  }
  return nodes;
}

function textOf(parent: Nodes, withAlt = false): string {
  const texts = nodesOf(parent).map((node) =>
    node.type === 'text' || node.type === 'inlineCode'
      ? node.value
      : withAlt && 'alt' in node
        ? node.alt
        : '',
  );
  return texts.join('').replaceAll('\n', ' ');
}

/** Puts `root` before each link that starts with `/`, and turns those that are not to be checked into `#`. */
function withRoot(html: string, root: string | undefined): string {
  const edits = htmlReferences(html).references.flatMap(({ href, start, end }) => {
    if (root === undefined || PLACEHOLDER.test(href)) return { start, end, text: '#' };
    return /^\/(?!\/)/.test(href) ? { start, end, text: escapeMarkup(root + href.slice(1)) } : [];
  });
  return applyEdits(html, edits);
}
