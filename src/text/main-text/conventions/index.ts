import { byTagAndClass, classOf, type Element } from '../element.js';
import type { Parsed } from '../parse.js';
import { CALLOUTS } from './callouts.js';
import { CODE } from './code.js';
import { CONTROLS } from './controls.js';
import type { Convention } from './convention.js';
import { showFields } from './fields.js';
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

function conventionsOf(element: Element): readonly Convention[] {
  const [names, role] = [classOf(element), element.attributes.get('role')];
  return CONVENTIONS.filter(
    ({ tags, roles, classes }) =>
      tags?.has(element.tag) || (role && roles?.has(role)) || (names && classes?.test(names)),
  );
}

/** Rewrites the many ways to mark up code, formulas, tabs and the like into one way for each. */
export function applyConventions({ elements }: Parsed): void {
  composeShadowRoots(elements);
  applyStyles(elements);
  const usualConventions = byTagAndClass(conventionsOf);
  for (const element of elements.toReversed()) {
    const find = element.attributes.has('role') ? conventionsOf : usualConventions;
    for (const { rewrite } of find(element)) rewrite(element);
  }
  markDelimitedMath(elements);
  showFields(elements);
}
