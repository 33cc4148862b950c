import { names } from '../../html/characters.js';
import {
  attribute,
  become,
  closest,
  drop,
  find,
  isElement,
  shortText,
  setAttribute,
  type Element,
} from '../element.js';
import { CELL } from '../tags.js';
import type { Convention } from './convention.js';

const isReal = (source: string): boolean => source !== '' && !source.startsWith('data:');

/** The widest or densest image of a `srcset`. An address may itself hold commas. */
function largest(srcset: string): string {
  let [best, bestSize] = ['', -1];
  for (const [, url = '', size] of srcset.matchAll(/([^\s,]\S*)(?:\s+([\d.]+)[wx])?/g)) {
    if (Number(size ?? 1) > bestSize) [best, bestSize] = [url.replace(/,$/, ''), Number(size ?? 1)];
  }
  return best;
}

const siblingsOf = ({ parent }: Element): Element[] =>
  parent?.children.slice(0, 20).filter(isElement) ?? [];

/** Drops the copy of an image that follows it for browsers without scripts, and returns its source. */
function takeFallback(image: Element): string | undefined {
  const siblings = siblingsOf(image);
  const next = siblings.find((_, at) => siblings[at - 1] === image);
  const copy = next?.tag === 'noscript' && find(next, ({ tag }) => tag === 'img');
  if (!copy) return undefined;
  drop(next);
  return copy.attributes.get('src');
}

/** Where a script loads an image late, `src` holds a stand-in and another attribute the image. */
function sourceOf(image: Element): string | undefined {
  const read = (name: string): string => attribute(image, name).trim();
  const stated = ['data-src', 'data-lazy-src', 'data-original'].map(read).find(isReal);
  if (stated) return stated;
  if (!read('data-srcset') && isReal(read('src'))) return read('src');
  return [image, ...(image.parent?.tag === 'picture' ? siblingsOf(image) : [])]
    .map((each) => largest(attribute(each, 'data-srcset') || attribute(each, 'srcset')))
    .find(isReal);
}

// A drawing with fewer labels is an icon or a logo.
const MIN_LABELS = 4;

const isLabel = ({ tag }: Element): boolean => tag === 'text' || tag === 'foreignobject';

/** What a screen reader calls a drawing, or a part of one. */
function nameOf(part: Element): string {
  const title = part.children.filter(isElement).find(({ tag }) => tag === 'title');
  return attribute(part, 'aria-label').trim() || (title && shortText(title)) || '';
}

/** A drawing's labels, and the names of the parts that have none, such as an arrow's `a->b`. */
function wordsOf(drawing: Element): { labels: number; words: string[] } {
  const words = [nameOf(drawing)];
  let labels = 0;
  const waiting = drawing.children.toReversed();
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    if (!isElement(node) || node.tag === 'svg' || node.tag === 'defs') continue;
    if (isLabel(node)) {
      const label = shortText(node) ?? '';
      words.push(label);
      if (label) labels++;
      continue;
    }
    const name = nameOf(node);
    if (name && !find(node, isLabel)) words.push(name);
    for (const child of node.children.toReversed()) waiting.push(child);
  }
  return { labels, words: words.filter(Boolean) };
}

export const IMAGES: readonly Convention[] = [
  {
    // A diagram that is drawn in the page has no address, so its words stand for it.
    tags: names('svg'),
    rewrite(drawing) {
      const { labels, words } = wordsOf(drawing);
      if (labels >= MIN_LABELS) become(drawing, 'p', [words.join(' · ')]);
    },
  },
  {
    // An icon alone in a cell, such as a tick, is the cell's value.
    tags: names('svg i'),
    roles: names('img'),
    rewrite(icon) {
      const name = icon.tag !== 'img' && nameOf(icon);
      const cell = name && closest(icon, ({ tag }) => CELL.has(tag), 3);
      if (cell && shortText(cell) === '') become(icon, 'span', [name]);
    },
  },
  {
    tags: names('img'),
    rewrite(image) {
      const isPixel = ['width', 'height'].some((side) => /^[01]$/.test(attribute(image, side)));
      if (isPixel) return drop(image);
      const fallback = takeFallback(image);
      const source = sourceOf(image) ?? fallback;
      if (source !== image.attributes.get('src')) setAttribute(image, 'src', source);
    },
  },
  {
    tags: names('object'),
    rewrite(object) {
      if (!attribute(object, 'type').startsWith('image/')) return;
      setAttribute(object, 'src', attribute(object, 'data'));
      object.tag = 'img';
      object.children = [];
    },
  },
];
