import { SILENT } from './tags.js';

export type Attributes = ReadonlyMap<string, string>;
export type Node = Element | string;

/** An element of the parsed page. The conventions rewrite it in place into what it means. */
export interface Element {
  tag: string;
  attributes: Attributes;
  children: Node[];
  parent: Element | undefined;
  /** False where its end tag is missing. */
  isClosed: boolean;
}

export const NO_ATTRIBUTES: Attributes = new Map();

export function create(tag: string, children: Node[], attributes = NO_ATTRIBUTES): Element {
  return { tag, attributes, children, parent: undefined, isClosed: true };
}

export const isElement = (node: Node | undefined): node is Element => typeof node === 'object';
export const attribute = (element: Element | undefined, name: string): string =>
  element?.attributes.get(name) ?? '';
export const classOf = (element: Element | undefined): string => attribute(element, 'class');

/** Remembers what `find` gives for a tag and its classes, as most of a page's elements repeat an earlier one's. */
export function byTagAndClass<T>(find: (element: Element) => T): (element: Element) => T {
  const known = new Map<string, Map<string, T>>();
  return (element) => {
    let byClass = known.get(element.tag);
    if (!byClass) known.set(element.tag, (byClass = new Map<string, T>()));
    const names = classOf(element);
    let found = byClass.get(names);
    if (found === undefined) byClass.set(names, (found = find(element)));
    return found;
  };
}

/** Sets an attribute, or removes it. Elements may share their attributes, so these are copied. */
export function setAttribute(element: Element, name: string, value: string | undefined): void {
  const attributes = new Map(element.attributes);
  if (value === undefined) attributes.delete(name);
  else attributes.set(name, value);
  element.attributes = attributes;
}

export function become(element: Element, tag: string, children: Node[]): void {
  element.tag = tag;
  element.children = children;
  element.attributes = NO_ATTRIBUTES;
}

/** Takes an element out of the text. It becomes an empty `template`, so that its parent's children keep their places. */
export const drop = (element: Element): void => become(element, 'template', []);

const UNEVEN_SPACE = /[\s\u200b]{2,}|[^\S ]|\u200b/g;

export const collapse = (text: string): string => text.replace(UNEVEN_SPACE, ' ').trim();

// A convention looks only so far into an element, so that nested ones cost linear time.
const LOOK_AHEAD = 60;

/** The first nodes that are shown inside an element, in order. */
export function glance(element: Element, limit = LOOK_AHEAD): Node[] {
  const nodes: Node[] = [];
  const visit = ({ children }: Element): void => {
    for (const child of children) {
      if (nodes.length >= limit) return;
      nodes.push(child);
      if (isElement(child) && !SILENT.has(child.tag)) visit(child);
    }
  };
  visit(element);
  return nodes;
}

export const find = (element: Element, test: (inner: Element) => boolean): Element | undefined =>
  glance(element).filter(isElement).find(test);

/** The text that stands directly in an element, without that of its children. */
export const ownText = ({ children }: Element): string =>
  children.filter((child) => typeof child === 'string').join('');

/** The text of a small element, or undefined for a large one. */
export function shortText(element: Element): string | undefined {
  const nodes = glance(element);
  if (nodes.length >= LOOK_AHEAD) return undefined;
  return collapse(nodes.filter((node) => typeof node === 'string').join(''));
}

/** The nearest of an element's closest few ancestors that passes the test. */
export function closest(
  element: Element,
  test: (outer: Element) => boolean,
  levels = 4,
): Element | undefined {
  for (let outer = element.parent; outer && levels-- > 0; outer = outer.parent) {
    if (test(outer)) return outer;
  }
  return undefined;
}

/** A pattern for a class attribute that has one of these classes, each a regular expression. */
export const classes = (list: string): RegExp =>
  new RegExp(`(?:^|\\s)(?:${list.split(/\s+/).join('|')})(?:\\s|$)`, 'i');
