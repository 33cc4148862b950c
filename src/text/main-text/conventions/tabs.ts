import { names } from '../../html/characters.js';
import {
  attribute,
  classes,
  classOf,
  closest,
  create,
  drop,
  isElement,
  setAttribute,
  shortText,
  type Element,
} from '../element.js';
import { TITLE, type Convention } from './convention.js';

const PANEL = classes('tabbed-block tab-?pane tab-?panel tabs?__panel');
const LABEL = names('label button a li');
// A set of tabs is looked for among this many elements on each of a few levels.
const MAX_BREADTH = 100;

const isPanel = (element: Element): boolean =>
  attribute(element, 'role') === 'tabpanel' || PANEL.test(classOf(element));

/** The outermost elements that pass the test, a few levels down at most. */
function outermost(element: Element, test: (inner: Element) => boolean, levels = 3): Element[] {
  if (levels === 0) return [];
  return element.children
    .slice(0, MAX_BREADTH)
    .filter(isElement)
    .flatMap((child) => (test(child) ? [child] : outermost(child, test, levels - 1)));
}

function show(panel: Element): void {
  for (const name of ['hidden', 'style', 'aria-hidden']) setAttribute(panel, name, undefined);
}

/** The place of each child, kept for parents with many sets of tabs. */
const places = new WeakMap<Element, Map<unknown, number>>();

function elementsAfter(element: Element): Element[] {
  const { parent } = element;
  if (!parent) return [];
  if (!places.has(parent)) places.set(parent, new Map(parent.children.map((c, at) => [c, at])));
  const start = (places.get(parent)?.get(element) ?? Infinity) + 1;
  return parent.children.slice(start, start + MAX_BREADTH).filter(isElement);
}

function panelsOf(strip: Element, count: number): Element[] {
  let panels: Element[] = [];
  const isFollowed = (element: Element): boolean => {
    const after = elementsAfter(element);
    panels = outermost(create('div', after), isPanel).slice(0, count);
    // Without roles, the panels are the children of the next element.
    if (panels.length === 0 && element === strip && after.length === 1) {
      panels = outermost(after[0] as Element, () => true);
      if (!panels.every(({ tag }) => tag === 'div' || tag === 'pre')) panels = [];
      if (panels.length !== count) panels = [];
    }
    return panels.length > 0;
  };
  if (!isFollowed(strip)) closest(strip, isFollowed, 2);
  return panels;
}

function labelPanels(strip: Element): void {
  let tabs = outermost(strip, (inner) => attribute(inner, 'role') === 'tab');
  if (tabs.length === 0) tabs = outermost(strip, ({ tag }) => LABEL.has(tag), 1);
  if (tabs.length === 0 || outermost(strip, isPanel).length > 0) return;
  const panels = panelsOf(strip, tabs.length);
  const tabOf = (panel: Element, at: number): Element | undefined => {
    const [id, labelId] = [attribute(panel, 'id'), attribute(panel, 'aria-labelledby')];
    const named = tabs.find(
      (tab) =>
        (id && attribute(tab, 'aria-controls') === id) ||
        (labelId && attribute(tab, 'id') === labelId),
    );
    return named ?? (panels.length === tabs.length ? tabs[at] : undefined);
  };
  const labels = panels.map(tabOf);
  if (panels.length === 0 || labels.includes(undefined)) return;
  panels.forEach((panel, at) => {
    const label = create('p', [shortText(labels[at] as Element) ?? ''], new Map([[TITLE, '']]));
    show(panel);
    // The panel keeps its own tag under the label, as it may be a code block.
    panel.children = [label, { ...panel }];
    panel.tag = 'div';
    panel.attributes = new Map();
  });
  drop(strip);
}

export const TABS: readonly Convention[] = [
  { roles: names('tabpanel'), classes: PANEL, rewrite: show },
  {
    // An accordion's folded panel is a region that is labelled by the button that opens it.
    roles: names('region'),
    rewrite(panel) {
      if (panel.attributes.has('aria-labelledby')) show(panel);
    },
  },
  { classes: classes('accordion[-_]{1,2}(?:panel|content|body|collapse)'), rewrite: show },
  {
    roles: names('tablist'),
    classes: classes('tabbed-labels nav-tabs tabs tab-?list tab-buttons'),
    rewrite: labelPanels,
  },
  {
    // These labels already stand before their panels, so they only need marking as titles.
    classes: classes('sd-tab-label tab-label tabbed-set'),
    rewrite(element) {
      for (const label of [element, ...element.children.filter(isElement)]) {
        if (label.tag !== 'label') continue;
        label.tag = 'p';
        setAttribute(label, TITLE, '');
      }
    },
  },
];
