import { names } from '../../html/characters.js';
import {
  attribute,
  become,
  classes,
  classOf,
  closest,
  drop,
  find,
  isElement,
  setAttribute,
  shortText,
  type Element,
} from '../element.js';
import { CELL, HEADING } from '../tags.js';
import { PERMALINK, type Convention } from './convention.js';

// Conventions for controls, such as permalinks, buttons and icons, which are no part of what a page says.

const PERMALINK_CLASS = classes(
  'header-?link header-anchor hash-link anchor(?:js)?-link permalink',
);
const PERMALINK_SIGN = /^(?:[¶§#🔗↩↑^\ue000-\uf8ff][\ufe0e\ufe0f]?)$/u;
const SKIP_LINK =
  /^(?:skip|jump)(?: to)?:?(?: the)? (?:(?:main|primary|page) ?)?(?:content|navigation|search|menu)$/i;

const isLinkable = ({ tag }: Element): boolean => HEADING.has(tag) || tag === 'dt';

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

function readLink(link: Element): void {
  const href = attribute(link, 'href');
  const hash = href.indexOf('#');
  if (hash < 0) return;
  if (hash === 0 && SKIP_LINK.test(shortText(link) ?? '')) return drop(link);
  const isNamed = PERMALINK_CLASS.test(classOf(link));
  const heading = closest(link, isLinkable, 3);
  if (hash > 0 && !isNamed && !heading) return;
  const text = shortText(link);
  if (text === undefined) return;
  const isSign =
    PERMALINK_SIGN.test(text) ||
    (isNamed && /^(?:permalink|link|anchor)?$/i.test(text)) ||
    (heading !== undefined && text === '' && !find(link, ({ tag }) => tag === 'img'));
  if (!isSign) {
    // A heading that links to itself, or back to a table of contents, is just a heading.
    if (hash === 0 && heading && heading.tag !== 'dt') setAttribute(link, 'href', undefined);
    return;
  }
  if (heading) setAttribute(heading, PERMALINK, decoded(href.slice(hash + 1)));
  drop(link);
}

/** Whether nothing in its list item comes before an element. */
function opensItem(element: Element): boolean {
  let inner = element;
  const leads = (outer: Element): boolean =>
    outer.children.find((child) => isElement(child) || child.trim()) === inner;
  const stop = closest(element, (outer) => {
    if (outer.tag === 'li' || !leads(outer)) return true;
    inner = outer;
    return false;
  });
  return stop?.tag === 'li' && leads(stop);
}

export const CONTROLS: readonly Convention[] = [
  { tags: names('a'), rewrite: readLink },
  {
    tags: names('input'),
    roles: names('checkbox'),
    rewrite(box) {
      const type = attribute(box, 'role') || attribute(box, 'type').toLowerCase();
      if (type !== 'checkbox' || shortText(box) !== '') return;
      // A box that toggles is how a menu folds without a script.
      const isTask = opensItem(box) && !/toggle/.test(classOf(box));
      if (!isTask && !CELL.has(box.parent?.tag ?? '')) return;
      const isChecked = box.attributes.has('checked') || attribute(box, 'aria-checked') === 'true';
      become(box, 'checkbox', [isChecked ? '[x] ' : '[ ] ']);
    },
  },
  {
    tags: names('button'),
    rewrite(button) {
      const isCopy = /copy|clipboard/i.test(classOf(button));
      if (isCopy || closest(button, ({ tag }) => tag === 'pre')) drop(button);
    },
  },
  {
    // Text for screen readers is not shown. In a cell it may be all that an icon says.
    classes: classes('sr-only visually-?hidden screen-reader-text'),
    rewrite(unseen) {
      if (!HEADING.has(unseen.tag) && !closest(unseen, ({ tag }) => CELL.has(tag), 3)) drop(unseen);
    },
  },
  {
    classes:
      classes(`mw-editsection mw-jump(?:-link)? skip-?link printfooter footnote-backref copybtn
      viewcode-back (?:theme-)?edit-(?:this-page|link)`),
    rewrite: drop,
  },
  {
    // A wiki's "From Wikipedia", under each title.
    tags: names('div h3'),
    rewrite(line) {
      if (attribute(line, 'id') === 'siteSub') drop(line);
    },
  },
  {
    // Cards lead to other pages, but as part of what this one says.
    classes: classes('cards card-grid'),
    rewrite(cards) {
      if (cards.tag === 'nav') cards.tag = 'div';
    },
  },
  {
    // An icon font draws a picture in place of the word.
    classes: classes('material-(?:icons|symbols)(?:-\\w+)?'),
    rewrite(icon) {
      if (/^\w*$/.test(shortText(icon) ?? ' ')) drop(icon);
    },
  },
];
