import { attribute, isElement, type Element } from '../element.js';
import { groupBy } from '../../../group-by.js';

function slotsIn(root: Element, done: ReadonlySet<Element>): Element[] {
  const slots: Element[] = [];
  const waiting = [root];
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    if (element.tag === 'slot') slots.push(element);
    for (const child of element.children.toReversed()) {
      if (isElement(child) && !done.has(child)) waiting.push(child);
    }
  }
  return slots;
}

/** Shows each shadow root in place of its host's children, which go into its slots. */
export function composeShadowRoots(elements: readonly Element[]): void {
  const roots = elements.filter(
    ({ tag, attributes }) => tag === 'template' && attributes.has('shadowrootmode'),
  );
  const all = new Set(roots);
  // Found before anything moves, as a slot belongs to the root that it was written in.
  const slots = roots.map((root) => slotsIn(root, all));
  roots.forEach((root, at) => {
    const host = root.parent;
    if (!host || host.children.length === 0 || all.has(host)) return;
    all.add(host);
    const others = host.children.filter((child) => child !== root);
    const assigned = groupBy(others, (child) => (isElement(child) ? attribute(child, 'slot') : ''));
    for (const slot of slots[at] ?? []) {
      slot.children = assigned.get(attribute(slot, 'name')) ?? slot.children;
      assigned.delete(attribute(slot, 'name'));
    }
    root.tag = 'span';
    host.children = [root];
  });
}
