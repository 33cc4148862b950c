import { names } from '../../html/characters.js';
import {
  attribute,
  classes,
  classOf,
  find,
  glance,
  isElement,
  setAttribute,
  shortText,
  type Element,
} from '../element.js';
import { BLOCK } from '../tags.js';
import { CALLOUT, TITLE, type Convention } from './convention.js';

const KINDS = 'note tip hint info important warning caution danger attention seealso';
const MORE_KINDS = 'error success example question bug failure abstract todo deprecated';
const KIND = new RegExp(
  `(?:^|[\\s_-])(${`${KINDS} ${MORE_KINDS}`.replaceAll(' ', '|')})(?=\\s|$)`,
  'gi',
);
const BOX = classes(`${KINDS} admonition(?:block)? callout alert notice notecard custom-block
  markdown-alert [\\w-]{1,20}-(?:aside|callout|admonition)`);
const HOLDER = names('div aside section blockquote p details');
const TITLE_CLASS = /title|heading|header|\blabel\b/i;

/** The element that holds a box's first words, if its class says that they are the title. */
function titleOf(box: Element): Element | undefined {
  const nodes = glance(box);
  const firstWords = nodes.findIndex((node) => !isElement(node) && node.trim());
  return nodes
    .slice(0, Math.max(0, firstWords))
    .filter(isElement)
    .findLast(
      (inner) => BLOCK.has(inner.tag) && TITLE_CLASS.test(classOf(inner)) && shortText(inner),
    );
}

function markCallout(box: Element, title: Element | undefined): void {
  const stated = [...classOf(box).matchAll(KIND)].at(-1)?.[1]?.toLowerCase() ?? '';
  const kind = stated === 'seealso' ? 'see also' : stated;
  setAttribute(box, CALLOUT, kind.charAt(0).toUpperCase() + kind.slice(1));
  if (title) setAttribute(title, TITLE, '');
}

export const CALLOUTS: readonly Convention[] = [
  {
    roles: names('note alert doc-notice doc-tip'),
    classes: BOX,
    rewrite(box) {
      if (!HOLDER.has(box.tag) || box.tag === 'details') return;
      // Footnotes have the role too, and a whole document may have a class such as `note`.
      if (/footnote|citation/.test(classOf(box)) || find(box, ({ tag }) => tag === 'h1')) return;
      markCallout(box, titleOf(box));
      if (box.tag !== 'aside') return;
      box.tag = 'div';
      if (attribute(box, 'role') === 'complementary') setAttribute(box, 'role', undefined);
    },
  },
  {
    // Within a section of the text, an aside that has a title or code is the author's.
    tags: names('aside'),
    rewrite(aside) {
      if (aside.tag !== 'aside' || aside.parent?.tag !== 'section') return;
      const title = titleOf(aside);
      if (title?.tag !== 'p' && !find(aside, ({ tag }) => tag === 'pre')) return;
      markCallout(aside, title);
      aside.tag = 'div';
    },
  },
  {
    tags: names('details'),
    rewrite(details) {
      // With a heading it is a section of the page that can be folded.
      if (find(details, ({ tag }) => /^h[1-6]$/.test(tag))) return;
      markCallout(
        details,
        find(details, ({ tag }) => tag === 'summary'),
      );
    },
  },
];
