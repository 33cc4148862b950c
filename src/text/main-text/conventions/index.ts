import { classOf, type Element } from '../element.js';
import type { Parsed } from '../parse.js';
import { CALLOUTS } from './callouts.js';
import { CODE } from './code.js';
import { CONTROLS } from './controls.js';
import type { Convention } from './convention.js';
import { IMAGES } from './images.js';
import { MATH, markDelimitedMath } from './math.js';
import { composeShadowRoots } from './shadow-roots.js';
import { STRUCTURE } from './structure.js';
import { applyStyles } from './styles.js';
import { TABS } from './tabs.js';

const CONVENTIONS: readonly Convention[] = [
  ...MATH,
  ...CODE,
  ...IMAGES,
  ...CONTROLS,
  ...STRUCTURE,
  ...TABS,
  ...CALLOUTS,
];

/** Most of a page's elements repeat an earlier one's tag and classes, and share its conventions. */
function conventionFinder(): (element: Element) => readonly Convention[] {
  const known = new Map<string, Map<string, readonly Convention[]>>();
  return (element) => {
    const { tag, attributes } = element;
    const names = classOf(element);
    const role = attributes.get('role');
    const kind = role === undefined ? tag : `${tag} ${role}`;
    let byClass = known.get(kind);
    if (!byClass) known.set(kind, (byClass = new Map<string, readonly Convention[]>()));
    let found = byClass.get(names);
    if (!found) {
      found = CONVENTIONS.filter(
        ({ tags, roles, classes }) =>
          tags?.has(tag) || (role && roles?.has(role)) || (names && classes?.test(names)),
      );
      byClass.set(names, found);
    }
    return found;
  };
}

/** Rewrites the many ways to mark up code, formulas, tabs and the like into one way for each. */
export function applyConventions({ elements }: Parsed): void {
  composeShadowRoots(elements);
  applyStyles(elements);
  const conventionsOf = conventionFinder();
  for (const element of elements.toReversed()) {
    for (const { rewrite } of conventionsOf(element)) rewrite(element);
  }
  markDelimitedMath(elements);
}
