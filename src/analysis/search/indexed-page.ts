import { CHUNK_SIZE } from '../../text/corpus/chunks.js';
import { sectionsOf } from '../../text/corpus/sections.js';
import { cutEnd } from '../../text/format/printable.js';
import type { MainText } from '../../text/main-text/index.js';
import type { ContentBlock } from '../../text/main-text/markdown/blocks.js';
import {
  namesAnchored,
  namesDefined,
  namesListed,
  namesOfPage,
  namesUsed,
  pageNameTerm,
} from '../../text/search/names.js';
import { isSpelled } from '../../text/search/near.js';
import { hashOf } from '../../text/similarity/shingles.js';
import { termsOf } from '../../text/tokens.js';
import type { LinkText } from '../../web/html/labels.js';

/** Where a section is in its page's text. It ends where the next begins. */
export type Place = readonly [start: number, heading: string, anchor: string | null];

/** A page as the search index takes it. Each text is terms with spaces between them. */
export interface IndexedPage {
  readonly title: string;
  readonly text: string;
  readonly places: readonly Place[];
  /** The columns of the index for each place. The last three are the identifiers that it defines, lists and uses. */
  readonly sections: readonly (readonly [
    heading: string,
    text: string,
    defines: string,
    lists: string,
    uses: string,
  ])[];
  /** Each different text of a link to another page. Such a text is called a label, and helps to find its target. */
  readonly labels: readonly (readonly [target: number, hash: number, text: string])[];
  /** What a mistyped word may be corrected to. */
  readonly words: readonly string[];
}

/** A section's row id is its page's id, shifted left by this many bits, plus its number within the page. */
export const SECTION_BITS = 16;
const MAX_HEADING = 300;
const MAX_LABEL_TERMS = 12;

export function indexedPageOf(
  { title, text }: MainText,
  blocks: readonly ContentBlock[],
  links: readonly LinkText[],
  url: string,
): IndexedPage {
  const places = placesIn(text, blocks);
  const words = new Set(termsOf(title));
  const pageNames = namesOfPage(url);
  const sections = places.map(([start, heading, anchor], at) => {
    const own = text.slice(start, places[at + 1]?.[0]);
    const terms = termsOf(own);
    for (const term of terms) words.add(term);
    const isFirstPiece = heading !== places[at - 1]?.[1] || anchor !== places[at - 1]?.[2];
    const [named, id] = isFirstPiece ? [heading || title, anchor ?? ''] : ['', ''];
    return [
      spaced(`${named} ${id}`),
      terms.join(' '),
      // A page's first section defines the names in its URL, except the shortest, which is too often a plain word.
      [...namesDefined(named, id), ...(at === 0 ? pageNames.slice(0, -1) : [])].join(' '),
      namesListed(own).join(' '),
      namesUsed(own).join(' '),
    ] as const;
  });
  const anchored = new Set(places.flatMap(([, , anchor]) => namesAnchored(anchor ?? '')));

  return {
    title: [...termsOf(title), ...pageNames.map(pageNameTerm)].join(' '),
    text: [...sections.map(([, terms]) => terms), ...anchored].join(' '),
    places,
    sections,
    labels: labelsOf(links),
    words: [...words].filter(isSpelled),
  };
}

function labelsOf(links: readonly LinkText[]): IndexedPage['labels'] {
  const labels = new Map<number, IndexedPage['labels'][number]>();
  for (const link of links) {
    const terms = termsOf(link.text);
    if (terms.length === 0 || terms.length > MAX_LABEL_TERMS) continue;
    const text = terms.join(' ');
    const [target, hash] = [targetKey(link.url), hashOf(text)];
    labels.set(target + hash, [target, hash, text]);
  }
  return [...labels.values()];
}

const spaced = (text: string): string => termsOf(text).join(' ');

/** A hash of a page's URL that is the same for `/a`, `/a/` and `/a/index.html`. */
export const targetKey = (url: string): number => hashOf(url.replace(/\/(index\.html?)?$/, ''));

/** Finds where each section starts in the page's text. */
function placesIn(text: string, blocks: readonly ContentBlock[]): Place[] {
  const starts: Place[] = [];
  let from = 0;
  for (const { headings, anchor, blocks: own } of sectionsOf(blocks, true)) {
    for (const [at, block] of own.entries()) {
      const [line = ''] = block.text.split(/[\n\t]/, 1);
      // A pipeline may have edited the text, and then the remaining sections cannot be placed.
      const start = text.indexOf(line, from);
      if (start < 0) return inPieces(text, starts);
      if (at === 0)
        starts.push([start, cutEnd(headings.at(-1) ?? '', MAX_HEADING), anchor ?? null]);
      from = start + (text.startsWith(block.text, start) ? block.text : line).length;
    }
  }
  return inPieces(text, starts);
}

/** Cuts each long section into pieces of about a chunk, at line ends, so that a hit points near its match. */
function inPieces(text: string, starts: readonly Place[]): Place[] {
  const sections: readonly Place[] = starts[0]?.[0] === 0 ? starts : [[0, '', null], ...starts];
  const pieces: Place[] = [];
  for (const [at, [start, heading, anchor]] of sections.entries()) {
    const end = sections[at + 1]?.[0] ?? text.length;
    let next = start;
    do pieces.push([next, heading, anchor]);
    while ((next = text.indexOf('\n', next + CHUNK_SIZE) + 1) > 0 && next < end);
  }
  return pieces.slice(0, 2 ** SECTION_BITS);
}
