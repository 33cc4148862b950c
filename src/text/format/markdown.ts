import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/** CommonMark with GitHub's additions, as a tree with source positions. */
export const parseMarkdown = (text: string): Root =>
  fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

/** By its label, the URL that a reference stands for. Of two with one label, the first counts. */
export function definitionsIn(nodes: readonly Nodes[]): Map<string, string> {
  const definitions = nodes.filter((node) => node.type === 'definition').toReversed();
  return new Map(definitions.map(({ identifier, url }) => [identifier, url]));
}
