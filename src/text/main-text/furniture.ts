import type { Box } from './box.js';
import type { Block, Outline } from './outline.js';
import { sumUp, insideAny } from './per-box.js';
import { HEADING } from './tags.js';

const STAMP =
  /^\W*(?:(?:this )?page )?(?:was )?(?:last )?(?:generated|rendered|served|built|updated|modified)\b.{0,30}\d|^(?:©|copyright\b|retrieved from \W?http)|^(?:页面)?(?:生成|最后更新|更新)(?:于|时间)/i;

/** Leaves out closing lines such as "Last updated…" or a copyright, which a page without a footer has in its text. */
function withoutStamps(blocks: readonly Block[]): readonly Block[] {
  const last = blocks.findLastIndex(({ text, box, line }) => {
    if (!text) return false;
    if (box.inContent || box.pre || text.length > 120) return true;
    return !STAMP.test(text) && line.tag !== 'address';
  });
  const firstStamp = blocks.findIndex(({ text }, at) => at > last && text);
  return last < 0 || firstStamp < 0 ? blocks : blocks.slice(0, firstStamp);
}

/** Whether a heading outside the content is the page's own, as against the site's name. */
export function isOwnHeadline(
  { text, line, spans }: Block,
  title: string,
  content: readonly Block[],
): boolean {
  const isRival = (other: Block): boolean =>
    other.line !== line &&
    (other.line.tag === 'h1' ||
      (HEADING.has(other.line.tag) && other.text.length > 3 && title.includes(other.text)));
  const [name, heading] = [title.toLowerCase(), text.toLowerCase()];
  return (
    line.tag === 'h1' &&
    name !== '' &&
    (name.startsWith(heading) || heading.startsWith(name) || name.endsWith(`: ${heading}`)) &&
    !spans.some(({ box }) => box.href !== undefined) &&
    !/site|logo|brand/i.test(`${line.label} ${line.parent?.label}`) &&
    !content.some(isRival)
  );
}

/** The header, by its tag or its name, that holds the page's own headline. */
function ownHeader({ blocks, title }: Outline): Box | undefined {
  const headline = blocks.find(({ line, text }) => line.tag === 'h1' && text);
  let header = headline?.line;
  while (header && header.landmark !== 'furniture') header = header.parent;
  if (!headline || !header || !/header|banner/i.test(`${header.label} ${header.roleId}`)) return;
  return isOwnHeadline(headline, title, blocks) ? header : undefined;
}

const HOME = /^(?:(?:https?:)?\/\/[^/]+)?[./]*(?:index\.\w+)?$/;
const TITLE_SEPARATOR = /\s+[-–—|·•:»/]+\s+|:\s+|[|｜]/;

/** Leaves out the site's name, where it stands as an `<h1>` above the page's own heading. */
function withoutSiteName(blocks: readonly Block[], { title, meta }: Outline): readonly Block[] {
  const start = blocks.findIndex(({ text, line }) => text && HEADING.has(line.tag));
  const name = blocks[start];
  if (name?.line.tag !== 'h1') return blocks;
  const own = blocks.find(
    ({ text, line, box }, at) =>
      at > start &&
      text &&
      line !== name.line &&
      (HEADING.has(line.tag) || (text.length > 80 && !box.href)),
  );
  if (!own || !/^h[12]$/.test(own.line.tag)) return blocks;
  const parts = title.toLowerCase().split(TITLE_SEPARATOR);
  const [site, page] = [name, own].map(({ text }) => parts.indexOf(text.toLowerCase())) as [
    number,
    number,
  ];
  const isPeer = own.line.tag === 'h1';
  const isNamedSo =
    name.text === meta.get('og:site_name') ||
    name.spans.some(({ box }) => box.href && HOME.test(box.href)) ||
    /\b(?:site|logo|brand)/i.test(`${name.line.label} ${name.line.roleId}`);
  // A title has the page's name before the site's, as a rule.
  const isSite =
    (isPeer &&
      (isNamedSo ||
        (site > 0 && site === parts.length - 1) ||
        (own.box.inContent && !name.box.inContent && site >= 0))) ||
    (page >= 0 &&
      page !== site &&
      (isNamedSo || site > page || (isPeer && (site >= 0 || !title.includes(name.text)))));
  return isSite ? blocks.filter(({ line }) => line !== name.line) : blocks;
}

const CONTENTS_LABEL =
  /^(?:on this page|in this (?:article|page|section)|本页(?:内容|目录|总览))[:：]?$/i;

/** Leaves out "On this page", and the links to the page's own sections that follow it. */
function withoutContents(blocks: readonly Block[]): readonly Block[] {
  let isInside = false;
  return blocks.filter(({ text, spans, line }) => {
    isInside &&= spans.every((span) => span.box.href?.includes('#') || !span.text.trim());
    isInside ||= text.length < 20 && CONTENTS_LABEL.test(text);
    isInside ||= line.tag === 'summary' && /^(?:table of )?contents$/i.test(text);
    return !isInside;
  });
}

/**
 * The blocks that can be main text: those outside navigation, site headers, sidebars, footers and
 * hidden elements. A page that has nothing else keeps them.
 */
export function withoutFurniture(outline: Outline): readonly Block[] {
  const { boxes, blocks } = outline;
  const prose = sumUp(boxes, blocks, (block) => (block.box.href ? 0 : block.text.length));
  const headlines = sumUp(boxes, blocks, (block) =>
    Number(block.line.tag === 'h1' && block.text !== ''),
  );
  const paragraphs = sumUp(boxes, blocks, (block) => Number(block.text.length > 80));
  const holdsMain = new Set<Box>();
  for (const box of boxes.toReversed()) {
    if (box.parent && (box.landmark === 'main' || holdsMain.has(box))) holdsMain.add(box.parent);
  }

  // A missing end tag, a layout class or a script that has yet to run can wrap the whole page.
  const wrapsPage = (box: Box): boolean => {
    const share = prose(box) / (prose(boxes[0]) || 1);
    if (share < 0.5) return false;
    if (holdsMain.has(box) || (!box.isClosed && paragraphs(box) > 0)) return true;
    if (box.landmark === 'hidden') return share > 0.8 && paragraphs(box) > 2;
    return headlines(box) > 0 && headlines(box) === headlines(boxes[0]) && paragraphs(box) > 2;
  };
  const outside = (isOut: (box: Box) => boolean): readonly Block[] => {
    const out = insideAny(boxes, (box) => isOut(box) && !wrapsPage(box));
    return blocks.filter((block) => !out(block.box));
  };

  const header = ownHeader(outline);
  const content = outside(
    (box) => (box.landmark === 'furniture' && box !== header) || box.landmark === 'hidden',
  );
  const hasText = (block: Block): boolean => block.text !== '';
  const isContent = (block: Block): boolean => hasText(block) || block.box.inContent;
  if (content.some(isContent))
    return withoutStamps(withoutContents(withoutSiteName(content, outline)));
  const visible = outside((box) => box.landmark === 'hidden' || /\bfooter\b/.test(box.label));
  return visible.some(hasText) ? visible : outside((box) => box.landmark === 'hidden');
}
