import { isElement, type Element } from '../text/main-text/element.js';
import { mainText } from '../text/main-text/index.js';
import { parse } from '../text/main-text/parse.js';
import { SILENT } from '../text/main-text/tags.js';

// Lines are looked for by their runs of this many letters, so that the search takes linear time.
const RUN = 8;
// A shorter new line may be a label or a title that the earlier reading left out.
const MIN_NEW_LINE = 20;

const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

/** All of a page's text, in order, whatever part it plays. */
function allText(html: string): string {
  let text = '';
  const waiting: (Element | string)[] = [parse(html).root];
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    if (!isElement(node)) text += node;
    else if (!SILENT.has(node.tag) && node.tag !== 'annotation') {
      for (const child of node.children.toReversed()) waiting.push(child);
    }
  }
  return text;
}

/** Tells whether a line's letters and digits stand in one of the texts. */
function finder(...texts: readonly string[]): (line: string) => boolean {
  const all = texts.map(letters).join(' ');
  const runs = new Set<string>();
  for (let at = 0; at + RUN <= all.length; at++) runs.add(all.slice(at, at + RUN));
  const short = new Map<string, boolean>();
  return (line) => {
    const wanted = letters(line);
    if (wanted.length < RUN) {
      if (!short.has(wanted)) short.set(wanted, all.includes(wanted));
      return short.get(wanted) === true;
    }
    for (let at = 0; at + RUN <= wanted.length; at++) {
      if (!runs.has(wanted.slice(at, at + RUN))) return false;
    }
    return true;
  };
}

/**
 * Whether a page still says what was read from it in another way, by an earlier extractor or with
 * other selectors, when only that text is left of it. It does unless a line of that text is gone, or
 * it has a new line and has grown by enough to hold it.
 */
export function stillSays(earlier: string, html: string, text: string, growth: number): boolean {
  const isInPage = finder(allText(html), text, mainText(html, { content: 'body' }).text);
  if (!earlier.split(/[\n\t]/).every(isInPage)) return false;
  const isKnown = finder(earlier);
  return !text
    .split('\n')
    .some((line) => line.length >= MIN_NEW_LINE && line.length <= growth && !isKnown(line));
}
