import { languageOf } from './language.js';
import { markdownOf, type ContentBlock } from './markdown.js';
import { collapse, outlineOf, type Block, type Box, type Outline } from './outline.js';
import { mainBlocks } from './select.js';

export interface MainText {
  readonly title: string;
  readonly description: string;
  /** BCP 47: from the markup, else guessed from the script where that is clear, else ''. */
  readonly language: string;
  /** A block a line. Code keeps its lines, and tabs part the cells of a row. */
  readonly text: string;
}

function rowOf(block: Block | undefined): Box | undefined {
  const cell = block?.line;
  return cell?.tag === 'td' || cell?.tag === 'th' ? cell.parent : undefined;
}

function separator(before: Block | undefined, block: Block): string {
  if (!before) return '';
  const row = rowOf(block);
  return row && row === rowOf(before) && before.line !== block.line ? '\t' : '\n';
}

function textOf(outline: Outline, blocks: readonly Block[]): MainText {
  const { meta } = outline;
  const text = blocks.map((block, at) => separator(blocks[at - 1], block) + block.text).join('');
  const headline = outline.blocks.find((block) => block.line.tag === 'h1');
  const title = outline.title || (meta.get('og:title') ?? collapse(headline?.text ?? ''));
  return {
    title,
    description: meta.get('description') ?? meta.get('og:description') ?? '',
    language: languageOf(meta, text || title),
    text,
  };
}

/** A page's content without the site around it. Throws on a page of over 500,000 elements. */
export function mainText(html: string): MainText {
  const outline = outlineOf(html);
  return textOf(outline, mainBlocks(outline));
}

export interface MainContent extends MainText {
  readonly blocks: readonly ContentBlock[];
}

/** The main text, and from the same parse its Markdown, with links resolved against `url`. */
export function mainContent(html: string, url: string): MainContent {
  const outline = outlineOf(html);
  const blocks = mainBlocks(outline);
  return { ...textOf(outline, blocks), blocks: markdownOf(outline, blocks, url) };
}

export function mainMarkdown(html: string, url: string): string {
  const { blocks } = mainContent(html, url);
  return blocks.map((block) => `${block.markdown}\n`).join('\n');
}
