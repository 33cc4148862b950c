import { names } from '../html/characters.js';
import { MARK, type Box } from './box.js';
import { PERMALINK } from './conventions/convention.js';
import { isOwnHeadline } from './furniture.js';
import { ratio, within, isHeading, type Measured, type Measurements } from './measure.js';
import { sumUp, insideAny } from './per-box.js';

// A page is plain if it has fewer different labels (a tag with its classes) than this. A commercial page commonly has hundreds.
const PLAIN_LABELS = 64;
const PLAIN_LABELS_WITH_MAIN = 120;
const MAX_HEADER_BLOCKS = 6;
const MIN_MENU_BLOCKS = 5;
const MANUAL_PERMALINKS = 3;
const MANUAL_CODE_SHARE = 0.15;
const MANUAL_GENERATOR =
  /\b(?:antora|asciidoc|docbook|docfx|docsy|docusaurus|docutils|doxygen|gitbook|hexdocs|exdoc|honkit|javadoc|mkdocs|pandoc|quarto|rspress|rustdoc|sphinx|starlight|vitepress|vuepress)/i;
const CLUTTER =
  /\s(?:related|recommended|share|sharing|social|ads?|advert\w*|promo|newsletter|subscribe|comments|cookies?|consent|modal|popup|pagination|pager)(?![a-z])/i;
const SLOGAN = /tagline|motto|description/i;
const WRAPPER = names('div ul ol form p section');
const PART = names('ul ol dl table tbody tr');
const ENTRY = names('li dd dt td');

export const isNamedClutter = (box: Box): boolean =>
  WRAPPER.has(box.tag) && CLUTTER.test(`${box.label} ${box.roleId}`);

const isStated = (box: Box): boolean => box.landmark === 'main' || box.landmark === 'article';
const isEntry = ({ line }: Measured): boolean => ENTRY.has(line.tag) || line.line?.tag === 'li';
const isText = (block: Measured): boolean => block.linked < block.size / 2;

/** The `<article>` or `<main>` that holds the content, or else the smallest element around it. */
function containerOf(page: Measurements, findLikely: () => readonly Measured[]): Box {
  const { boxes, blocks, root } = page;
  const headline = blocks[page.headline] ?? blocks.find(isHeading);
  const hasHeadline = sumUp(boxes, headline ? [headline] : [], () => 1);
  const stated = boxes.filter((box) => isStated(box) && page.size(box) > 0);
  // With nothing to choose between, a manual's page needs no model.
  if (stated.length === 1 && stated[0]?.landmark === 'main') return stated[0];
  const likely = findLikely();
  const size = sumUp(boxes, likely, (block) => block.size);
  const holder =
    stated.findLast((box) => size(box) > 0.8 * size(root) && hasHeadline(box)) ??
    stated.find((box) => box.landmark === 'main') ??
    stated.find((box) => size(box) > 0.8 * size(root) || (stated.length === 1 && hasHeadline(box)));
  if (holder) return holder;

  const inContents = insideAny(boxes, (box) => /\stoc\b/.test(box.label));
  const opensSection = (block: Measured): boolean =>
    isHeading(block) && (blocks[block.at + 1]?.prose ?? 0) > 0;
  const texts = [
    ...likely.filter(isText),
    ...blocks.filter((block) => inContents(block.box) || opensSection(block)),
  ];
  const count = sumUp(boxes, texts.length > 0 ? texts : likely, () => 1);
  const holdsAll = (box: Box): boolean =>
    count(box) === count(root) && hasHeadline(box) === hasHeadline(root);
  return (
    boxes.findLast((box) => holdsAll(box) && page.count(box) > 1 && !PART.has(box.tag)) ?? root
  );
}

function isPlain(
  { labels, meta }: Measurements,
  container: Box,
  blocks: readonly Measured[],
): boolean {
  if (MANUAL_GENERATOR.test(meta.get('generator') ?? '')) return true;
  const permalinks = blocks.filter(({ line }) => line.attributes.has(PERMALINK)).length;
  if (permalinks >= (container.inContent ? 1 : MANUAL_PERMALINKS)) return true;
  if (labels < (container.landmark === 'main' ? PLAIN_LABELS_WITH_MAIN : PLAIN_LABELS)) return true;
  const code = blocks.filter(({ spans }) =>
    spans.some(({ box }) => box.pre || box.marks & MARK.code),
  );
  return ratio(code.length, blocks.length) > MANUAL_CODE_SHARE;
}

/** The page's own headline and summary, where they stand just before its container. */
function headerBefore(page: Measurements, content: readonly Measured[]): readonly Measured[] {
  const { blocks, headline, title } = page;
  const start = content[0]?.at ?? 0;
  const header = blocks.slice(headline, start);
  const isOwn =
    header[0] && header.length <= MAX_HEADER_BLOCKS && isOwnHeadline(header[0], title, content);
  return headline >= 0 && isOwn ? header.filter(isText) : [];
}

/** Where a table lays out the page, its menu is a cell of links beside the cell with the text. */
function isMenuCell({ count, linked, size, prose, root }: Measurements, box: Box): boolean {
  return (
    box.tag === 'td' &&
    !box.inContent &&
    count(box) >= MIN_MENU_BLOCKS &&
    linked(box) > 0.8 * size(box) &&
    prose(box.parent) - prose(box) > 0.8 * prose(root)
  );
}

/** Without a container of its own, the text may have a bar of links above or below it. */
function withoutLinkBars(blocks: readonly Measured[], container: Box): readonly Measured[] {
  const first = blocks.findIndex((block) => isText(block) || isHeading(block));
  if (first < 0 || !blocks.some((block) => block.prose > 0 || isHeading(block))) return blocks;
  const isBar = (block: Measured): boolean =>
    !container.parent &&
    !isText(block) &&
    !isHeading(block) &&
    !isEntry(block) &&
    !/[.。]$/.test(block.text);
  const last = blocks.findLastIndex((block) => !isBar(block));
  const body = blocks.slice(first, last + 1);
  // A heading over nothing but links is a listing.
  return body.every(isHeading) ? blocks.slice(first) : body;
}

/**
 * The whole content of a manual or of a page with simple markup, or nothing for other pages. There,
 * short lines and lists of links are content, which a model fitted on commercial pages would doubt.
 */
export function plainContent(
  page: Measurements,
  likely: () => readonly Measured[],
): readonly Measured[] {
  const container = containerOf(page, likely);
  const inside = within(page, container);
  const blocks = page.blocks.filter((block) => inside(block.box));
  if (!isPlain(page, container, blocks)) return [];

  const isClutter = (box: Box): boolean =>
    box.depth > container.depth &&
    page.size(box) < 0.8 * page.size(container) &&
    (isNamedClutter(box) || isMenuCell(page, box));
  const clutter = insideAny(page.boxes, isClutter);
  const content = blocks.filter((block) => !clutter(block.box));
  const isSlogan = ({ at, line }: Measured): boolean =>
    at < page.headline && SLOGAN.test(line.label);
  if (!container.inContent)
    return withoutLinkBars(
      content.filter((block) => !isSlogan(block)),
      container,
    );
  return [...headerBefore(page, content), ...content];
}
