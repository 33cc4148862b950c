import { collapse } from './element.js';
import { languageOf } from './language.js';
import { markdownOf, type ContentBlock } from './markdown/blocks.js';
import { outlineOf, type Outline } from './outline.js';
import { mainBlocks } from './select.js';
import { withSelectors, type TextOptions } from './selectors.js';
import { placesInTables, textOfBlocks } from './tables.js';

// A page's main text is found in these steps:
//
// 1. parse.ts builds a tree, and conventions/ rewrites the many ways to mark up code, tabs and the like into one.
// 2. outline.ts cuts the text into blocks, such as paragraphs, and describes each element as a `Box`.
// 3. furniture.ts drops the site's navigation, header and footer, and measure.ts counts what is left.
// 4. choose.ts picks the content: by rules on a plain page, and otherwise with the decision trees of model.json.
// 5. tables.ts or markdown/ writes the chosen blocks out.

export interface MainText {
  readonly title: string;
  readonly description: string;
  /** BCP 47: from the markup, else guessed from the script where that is clear, else ''. */
  readonly language: string;
  /** Each block is a line. Code keeps its lines, and tabs part the cells of a row. */
  readonly text: string;
}

export interface MainContent extends MainText {
  readonly blocks: readonly ContentBlock[];
}

function described(outline: Outline, text: string): MainText {
  const { meta } = outline;
  const headline = outline.blocks.find((block) => block.line.tag === 'h1' && block.text);
  const title = outline.title || (meta.get('og:title') ?? collapse(headline?.text ?? ''));
  return {
    title,
    description: meta.get('description') ?? meta.get('og:description') ?? '',
    language: languageOf(meta, text || title),
    text,
  };
}

function read(html: string, options: TextOptions): [MainText, (url: string) => ContentBlock[]] {
  const outline = outlineOf(withSelectors(html, options));
  const blocks = mainBlocks(outline);
  const places = placesInTables(outline.boxes, blocks);
  const main = described(outline, textOfBlocks(blocks, places));
  return [main, (url) => markdownOf(outline, blocks, places, url)];
}

/** A page's content without the site around it. Throws on a page of over 500,000 elements. */
export function mainText(html: string, options: TextOptions = {}): MainText {
  return read(html, options)[0];
}

/** The main text, and from the same parse its Markdown, with links resolved against `url`. */
export function mainContent(html: string, url: string, options: TextOptions = {}): MainContent {
  const [main, markdownAt] = read(html, options);
  return { ...main, blocks: markdownAt(url) };
}

export const wholeMarkdown = ({ blocks }: MainContent): string =>
  blocks.map((block) => `${block.markdown}\n`).join('\n');
