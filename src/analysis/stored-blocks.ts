import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';

/** A page's Markdown as the library keeps it, so that no export parses the page again. */
export function packBlocks(blocks: readonly ContentBlock[]): Uint8Array {
  // A block's plain text is needed only if it names a section, so that of the others is dropped.
  const slim = blocks.map((block) =>
    (block.heading ?? block.term) ? block : { ...block, text: '' },
  );
  return deflateRawSync(JSON.stringify(slim), { level: 2 });
}

export const unpackBlocks = (packed: Uint8Array): ContentBlock[] =>
  JSON.parse(inflateRawSync(packed).toString()) as ContentBlock[];
