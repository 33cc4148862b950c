import { countEach } from '../../group-by.js';
import { MARK, type Box } from './box.js';
import { HINTS } from './hints.js';
import {
  bestBox,
  densestRun,
  occurrences,
  ratio,
  repeatsTitle,
  running,
  totalsBy,
  within,
  isHeading,
  type Measured,
  type Measurements,
} from './measure.js';
import { inherit, sumUp } from './per-box.js';

export type Feature = (block: Measured) => number;
export type Features = Readonly<Record<string, Feature>>;

const NOTICE =
  /©|\bcopyright\b|all rights reserved|\bcookies\b|privacy policy|terms of (?:use|service)|affiliate|版权|免责|声明|转载/i;
const APPEAL =
  /\b(?:subscribe|sign (?:up|in)|log ?in|newsletter|follow (?:us|him|her)|click here|(?:read|learn|see|view) (?:more|also|all)|share (?:this|on)|add to|advertisement)\b|关注|扫码|点击|登录|分享/i;
const CREDIT =
  /^(?:by|photo|image|source|posted|published|updated|tags?)\b|getty|\breporting by|\w@\w|来源|编辑|作者|记者/i;
export const AFTERWORD =
  /^(?:\d+ )?(?:related|comments?|responses?|leave a|you (?:may|might)|more (?:from|on|stories)|recommended|about the author|popular|recent|latest|share|tags)\b|^(?:相关|推荐|热门|评论|上一篇|下一篇|责任编辑)/i;
const PRICE = /[$€£¥₹] ?\d/;
// Patterns look at a block's start, so that their cost is bounded.
const opening = (block: Measured): string => block.text.slice(0, 300);

/** Whether a block reads as a legal notice, an appeal to the reader or a credit. */
export const isAside = (block: Measured): boolean =>
  [NOTICE, APPEAL, CREDIT].some((pattern) => pattern.test(opening(block)));

/** Blocks of one kind lie in like elements: the paragraphs of an article, the dates of a thread. */
export const kindOf = ({ line, groups }: Measured): string =>
  `${line.label}<${line.parent?.label}<${groups[0].label}`;

function textFeatures({ blocks, title, meta }: Measurements): Features {
  const summary = (meta.get('description') ?? meta.get('og:description') ?? '').slice(0, 40);
  const titleWords = new Set(title.toLowerCase().match(/[a-z]{4,}|[\u4e00-\u9fff]/g));
  const firstWith = new Map(blocks.toReversed().map((block) => [block.text, block.at]));
  const hasTag =
    (tags: RegExp): Feature =>
    (block) =>
      +tags.test(block.line.tag);
  return {
    size: (block) => block.size,
    links: (block) => ratio(block.linked, block.size),
    stops: (block) => block.stops,
    stopRate: (block) => ratio(block.stops, block.size),
    endsSentence: ({ text }) => +/[.!?。！？]["”’)]?$/.test(text.slice(-2)),
    endsCut: ({ text }) => +/(?:\.\.\.|…)\]?$/.test(text.slice(-4)),
    endsColon: ({ text }) => +/[:：]/.test(text.slice(-1)),
    digits: ({ text }) => occurrences(text.slice(0, 60), /\d/g) / Math.min(60, text.length),
    capitals: ({ text }) => occurrences(text.slice(0, 60), /[A-Z]/g) / Math.min(60, text.length),
    price: (block) => +PRICE.test(opening(block)),
    notice: (block) => +NOTICE.test(opening(block)),
    appeal: (block) => +APPEAL.test(opening(block)),
    credit: (block) => +CREDIT.test(opening(block)),
    afterword: (block) => +AFTERWORD.test(block.text),
    isTitle: (block) => +repeatsTitle(block, title),
    isSummary: (block) => +(summary !== '' && block.text.startsWith(summary)),
    titleWords(block) {
      const found =
        opening(block)
          .toLowerCase()
          .match(/[a-z]{4,}|[\u4e00-\u9fff]/g) ?? [];
      return ratio(found.filter((word) => titleWords.has(word)).length, found.length);
    },
    copies: totalsBy(
      blocks,
      (block) => block.text,
      () => 1,
    ),
    isCopy: (block) => +(firstWith.get(block.text) !== block.at),
    markup: (block) => block.markup,
    heading: (block) => (isHeading(block) ? Number(block.line.tag[1]) : 0),
    paragraph: hasTag(/^p$/),
    item: hasTag(/^(?:li|dd|dt)$/),
    cell: hasTag(/^t[dh]$/),
    inline: (block) => block.box.depth - block.line.depth,
    emphasis: (block) => +Boolean(block.box.marks & MARK.em),
    strong: (block) => +Boolean(block.box.marks & MARK.strong),
    anchor: (block) => +(block.box.href?.startsWith('#') ?? false),
  };
}

function placeFeatures(page: Measurements): Features {
  const { blocks, boxes, root, headline } = page;
  const size = running(blocks, (block) => block.size);
  const linked = running(blocks, (block) => block.linked);
  const prose = running(blocks, (block) => block.prose);
  const afterwords = running(blocks, (block) => +(block.size < 60 && AFTERWORD.test(block.text)));
  const [first, last] = densestRun(blocks, (block) => block.size - 2 * block.linked - 40);
  const share = (amount: number): number => ratio(amount, page.prose(root));

  const ownProse = new Float64Array(boxes.length);
  for (const { groups, prose: amount } of blocks) {
    groups.forEach(
      ({ index }, up) => (ownProse[index] = (ownProse[index] ?? 0) + amount / 3 ** up),
    );
  }
  const densest = bestBox(page, (box) => ownProse[box.index] ?? 0);
  const inDensest = within(page, densest);
  const headlineBox = blocks[headline]?.box;
  const hasHeadline = sumUp(boxes, headlineBox ? [{ box: headlineBox }] : [], () => 1);
  const withHeadline = inherit(boxes, (box, above) => (hasHeadline(box) ? page.prose(box) : above));
  const kindProse = totalsBy(blocks, kindOf, (block) => block.prose);
  const sections = running(blocks, (block) => +isHeading(block));
  const sectionOf: Feature = ({ at }) => sections(0, at + 1);
  const sectionProse = totalsBy(blocks, sectionOf, (block) => block.prose);
  const sectionSize = totalsBy(blocks, sectionOf, (block) => block.size);
  const declared = share(
    running(blocks, (block) => +block.box.inContent * block.prose)(0, Infinity),
  );
  const prices = running(blocks, (block) => +PRICE.test(opening(block)))(0, Infinity);
  const pageProse = page.prose(root);
  const isArticle = +(page.meta.get('og:type') === 'article');

  return {
    position: ({ at }) => at / blocks.length,
    proseBefore: ({ at }) => share(prose(0, at)),
    proseShare: (block) => share(block.prose),
    afterHeadline: ({ at }) => (headline < 0 ? 0 : at - headline),
    proseSinceHeadline: ({ at }) => share(prose(Math.max(0, headline), at)),
    afterwordsSince: ({ at }) => afterwords(Math.max(first, headline), at + 1),
    beforeRun: ({ at }) => first - at,
    afterRun: ({ at }) => at - last,
    inDensest: (block) => inDensest(block.box),
    withHeadline: (block) => share(withHeadline(block.box)),
    depthFromDensest: (block) => block.line.depth - densest.depth,
    kindCount: totalsBy(blocks, kindOf, () => 1),
    kindProse: (block) => share(kindProse(block)),
    sizeBefore: ({ at }) => size(at - 1, at),
    sizeAfter: ({ at }) => size(at + 1, at + 2),
    linksBefore: ({ at }) => ratio(linked(at - 1, at), size(at - 1, at)),
    linksAfter: ({ at }) => ratio(linked(at + 1, at + 2), size(at + 1, at + 2)),
    markupAfter: ({ at }) => blocks[at + 1]?.markup ?? 0,
    proseAround: ({ at }) => prose(at - 4, at + 5),
    linksAround: ({ at }) => ratio(linked(at - 4, at + 5), size(at - 4, at + 5)),
    sectionProse,
    sectionDensity: (block) => ratio(sectionProse(block), sectionSize(block)),
    declared: (block) => (block.box.inContent ? declared : -declared),
    pagePrices: () => prices / blocks.length,
    pageDensity: () => ratio(pageProse, page.size(root)),
    pageProse: () => pageProse,
    pageLinks: () => ratio(page.linked(root), page.size(root)),
    pageDensest: () => share(page.prose(densest)),
    pageIsArticle: () => isArticle,
  };
}

function containerFeatures(page: Measurements): Features {
  const { boxes, blocks, root, count, size, linked, prose } = page;
  const names = boxes.map((box) => (count(box) > 1 ? `${box.depth} ${box.label}` : ''));
  const twins = countEach(names);
  const headings = sumUp(boxes, blocks, (block) => +isHeading(block));
  const ofGroup: Record<string, (box: Box) => number> = {
    Blocks: count,
    Links: (box) => ratio(linked(box), size(box)),
    Prose: (box) => ratio(prose(box), prose(root)),
    Density: (box) => ratio(size(box), count(box)),
    Headings: (box) => ratio(headings(box), count(box)),
    Twins: (box) => twins.get(names[box.index] ?? '') ?? 0,
  };
  const features: Record<string, Feature> = {};
  for (const up of [0, 1, 2] as const) {
    for (const [name, value] of Object.entries(ofGroup)) {
      features[`group${up + 1}${name}`] = (block) => value(block.groups[up]);
    }
  }
  // A hint says less the more of the page it covers: 1 on a small element, 0.1 on all, 0 if absent.
  HINTS.forEach((name, hint) => {
    features[`${name}Hint`] = (block) => {
      const box = page.hinted(block.box, hint);
      return box ? 1 - 0.9 * ratio(size(box), size(root)) : 0;
    };
  });
  return features;
}

/** What the model knows of a block. model.json asks for features by name, so changing one means training it again. */
export function blockFeatures(page: Measurements): Features {
  return { ...textFeatures(page), ...placeFeatures(page), ...containerFeatures(page) };
}
