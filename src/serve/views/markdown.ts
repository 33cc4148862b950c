import type { Literal, Nodes, Parents, Table } from 'mdast';
import { markup, type Content, type Markup } from '../../text/format/markup.js';

/** How the leaves of a page's Markdown are shown. */
export interface Leaves {
  readonly text: (node: Literal) => Content;
  readonly link: (url: string, text: Content) => Content;
  readonly image: (url: string, alt: string) => Content;
  /** By its label, the URL that a reference stands for. */
  readonly definitions: ReadonlyMap<string, string>;
}

/** The tags that our Markdown has where it lacks signs of its own. They have no attributes. */
const BARE_TAG = /^<(\/?)(sub|sup|del|strong|em|code)>$/;

const TAGS: Partial<Record<Nodes['type'], string>> = {
  paragraph: 'p',
  blockquote: 'blockquote',
  strong: 'strong',
  emphasis: 'em',
  delete: 'del',
};

const element = (tag: string, content: Content): Markup => markup`<${tag}>${content}</${tag}>`;

/** Markdown as HTML. Every tag is one of ours, so nothing of the crawled page can run or load. */
export function rendered(node: Nodes, leaves: Leaves): Content {
  const inside = (parent: Parents): Content => childrenOf(parent, leaves);
  switch (node.type) {
    case 'text':
      return leaves.text(node);
    case 'inlineCode':
      return element('code', leaves.text(node));
    case 'code':
      return markup`<pre tabindex="0"><code>${leaves.text(node)}</code></pre>`;
    case 'link':
      return leaves.link(node.url, inside(node));
    case 'image':
      return leaves.image(node.url, node.alt ?? '');
    case 'linkReference':
      return leaves.link(leaves.definitions.get(node.identifier) ?? '', inside(node));
    case 'imageReference':
      return leaves.image(leaves.definitions.get(node.identifier) ?? '', node.alt ?? '');
    case 'footnoteReference':
      return markup`<sup><a href="#note-${encodeURIComponent(node.identifier)}">${node.label}</a></sup>`;
    case 'footnoteDefinition':
      return markup`<aside id="note-${node.identifier}"><sup>${node.label}</sup>${inside(node)}</aside>`;
    case 'html':
      return node.value === '<br>' ? markup`<br>` : node.value.replaceAll('<!---->', '');
    case 'break':
      return markup`<br>`;
    case 'thematicBreak':
      return markup`<hr>`;
    case 'heading':
      // The view's own title is the one heading of the first rank.
      return markup`<h${Math.max(2, node.depth)} class="rank${node.depth}">${inside(node)}</h${Math.max(2, node.depth)}>`;
    case 'list':
      return node.ordered
        ? markup`<ol start="${node.start}">${inside(node)}</ol>`
        : element('ul', inside(node));
    case 'listItem':
      return element('li', [
        typeof node.checked === 'boolean' &&
          markup`<input type="checkbox" disabled ${node.checked && markup`checked`}>`,
        inside(node),
      ]);
    case 'table':
      return tableOf(node, inside);
    default: {
      const tag = TAGS[node.type];
      return 'children' in node && (tag ? element(tag, inside(node)) : inside(node));
    }
  }
}

/** A bare tag ends with its parent at the latest. A browser would carry an open one on to the end of the view. */
function childrenOf({ children }: Parents, leaves: Leaves): Content {
  const open: string[] = [];
  const shown = children.map((child) => {
    const [, slash, tag] = (child.type === 'html' && BARE_TAG.exec(child.value)) || [];
    if (!tag) return rendered(child, leaves);
    if (slash) return open.at(-1) === tag && markup`</${open.pop()}>`;
    open.push(tag);
    return markup`<${tag}>`;
  });
  return [shown, open.toReversed().map((tag) => markup`</${tag}>`)];
}

function tableOf(
  { children: [head, ...rows], align }: Table,
  inside: (cell: Parents) => Content,
): Markup {
  const rowOf = (tag: string, cells: readonly Parents[]): Markup =>
    element(
      'tr',
      cells.map((cell, at) => markup`<${tag} class="${align?.[at]}">${inside(cell)}</${tag}>`),
    );
  // GFM gives every table a header, which is empty if the page's had none.
  const hasHead = head?.children.some(({ children }) => children.length > 0);
  return markup`<div class="scroller" tabindex="0"><table>
    ${head && hasHead && element('thead', rowOf('th', head.children))}
    <tbody>${rows.map(({ children }) => rowOf('td', children))}</tbody>
  </table></div>`;
}
