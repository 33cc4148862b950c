import { unescape } from 'node:querystring';
import { blocksAt, sectionsOf } from '../text/corpus/sections.js';
import { scanTags } from '../text/html/tokenizer.js';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';
import type { SavedContent } from './saved-content.js';

/** The section that a URL's fragment leads to, with all that is below it. */
export function sectionAt(
  content: SavedContent,
  fragment: string,
): { readonly anchor: string; readonly blocks: ContentBlock[] } | undefined {
  for (const id of new Set([unescape(fragment), fragment])) {
    const anchor = blocksAt(content.blocks, id) ? id : anchorAround(content, id);
    const blocks = anchor && blocksAt(content.blocks, anchor);
    if (blocks) return { anchor, blocks };
  }
  return undefined;
}

/**
 * Links also name a second id of a heading, a table or a paragraph. This gives the anchor of the
 * section that the first text after such an id is in.
 */
function anchorAround({ html, blocks }: SavedContent, id: string): string | undefined {
  const anchors = new Set(sectionsOf(blocks, true).map(({ anchor }) => anchor));
  let latest: string | undefined;
  let isPassed = false;
  let isFound = false;
  scanTags(html, {
    onTag(tag) {
      if (isFound || tag.closing) return;
      const ids = [tag.attribute('id'), tag.name === 'a' ? tag.attribute('name') : undefined];
      latest = ids.find((each) => each && anchors.has(each)) ?? latest;
      isPassed ||= ids.includes(id);
    },
    onText(start, end) {
      isFound ||= isPassed && html.slice(start, end).trim() !== '';
    },
  });
  return isFound ? latest : undefined;
}
