import {
  attribute,
  become,
  drop,
  isElement,
  shortText,
  setAttribute,
  type Element,
} from '../element.js';
import { names } from '../tags.js';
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

/** Where a script loads an image late, `src` holds a stand-in and another attribute the image. */
function sourceOf(image: Element): string | undefined {
  const read = (name: string): string => attribute(image, name).trim();
  const stated = ['data-src', 'data-lazy-src', 'data-original'].map(read).find(isReal);
  if (stated) return stated;
  if (!read('data-srcset') && isReal(read('src'))) return read('src');
  const picture = image.parent?.tag === 'picture' ? image.parent.children.slice(0, 20) : [];
  return [image, ...picture.filter(isElement)]
    .map((each) => largest(attribute(each, 'data-srcset') || attribute(each, 'srcset')))
    .find(isReal);
}

// A drawing with fewer labels is an icon or a logo.
const MIN_LABELS = 4;

function labelsOf(drawing: Element): string[] {
  const labels: string[] = [];
  const waiting = drawing.children.toReversed();
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    if (!isElement(node) || node.tag === 'svg') continue;
    if (node.tag === 'text' || node.tag === 'foreignobject') labels.push(shortText(node) ?? '');
    else for (const child of node.children.toReversed()) waiting.push(child);
  }
  return labels.filter(Boolean);
}

export const IMAGES: readonly Convention[] = [
  {
    // A diagram that is drawn in the page has no address, so its words stand for it.
    tags: names('svg'),
    rewrite(drawing) {
      const labels = labelsOf(drawing);
      if (labels.length >= MIN_LABELS) become(drawing, 'p', [labels.join(' · ')]);
    },
  },
  {
    tags: names('img'),
    rewrite(image) {
      const isPixel = ['width', 'height'].some((side) => /^[01]$/.test(attribute(image, side)));
      if (isPixel) return drop(image);
      const source = sourceOf(image);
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
