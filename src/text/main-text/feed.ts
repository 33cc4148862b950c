import type { Box } from './box.js';
import { AFTERWORD, isAside } from './features.js';
import { within, isHeading, type Measured, type Measurements } from './measure.js';
import { sumUp, insideAny } from './per-box.js';

const MIN_STORIES = 4;
const MIN_ARTICLE_PROSE = 60;
const FEED = /feed|stream|river|stories|teaser|related|latest|more/i;
const COMMENTS = /\s(?:comments|comment-?list|comments-area)(?:\s|$)/i;
const CARDS = /card|grid|feature/i;

const isParagraph = (block: Measured): boolean =>
  block.prose > 0 && block.stops > 0 && !isHeading(block) && !isAside(block);
/** A title that leads to another page. */
const isStoryTitle = (block: Measured): boolean =>
  block.linked > 0.9 * block.size &&
  (isHeading(block) || block.size > 20) &&
  !block.spans.some(({ box }) => box.href?.startsWith('#'));

/** Titles that lead to many sites make a list of recommendations, which is the page's own. */
function leadsAway(titles: readonly Measured[]): boolean {
  const hosts = titles.map(({ box }) => URL.parse(box.href ?? '')?.host);
  return new Set(hosts).size > Math.max(1, titles.length / 2);
}

/** The largest run of like elements after the headline that each tease another story. */
function storiesOf(page: Measurements): readonly Box[] {
  const { boxes, blocks, headline } = page;
  const titles = sumUp(boxes, blocks, (block) => +isStoryTitle(block));
  const headings = sumUp(boxes, blocks, (block) => +isHeading(block));
  const links = sumUp(boxes, blocks, (block) => block.linked);
  const summaries = sumUp(boxes, blocks, (block) => +isParagraph(block));
  const start = blocks[headline]?.box.index ?? Infinity;
  const runs = new Map<string, Box[]>();
  for (const box of boxes) {
    if (box.index < start || !summaries(box) || page.count(box) > 12) continue;
    // The posts of a thread are articles too, but have no headlines.
    const isNamed = links(box) > 0 && FEED.test(`${box.label} ${box.parent?.label}`);
    if (!titles(box) && !isNamed && !(box.tag === 'article' && headings(box))) continue;
    const key = `${box.parent?.index} ${box.tag}`;
    if (!runs.get(key)?.push(box)) runs.set(key, [box]);
  }
  const prose = (run: readonly Box[]): number => run.reduce((sum, box) => sum + page.prose(box), 0);
  return [...runs.values()]
    .filter((run) => run.length >= MIN_STORIES)
    .reduce((best, run) => (prose(run) > prose(best) ? run : best), []);
}

/**
 * A short article has less text than the feed of other stories below it, which then passes for the
 * content. The article is what stands with the headline, in an element that the feed is outside of.
 */
export function withoutFeed(page: Measurements, chosen: readonly Measured[]): readonly Measured[] {
  const { boxes, blocks } = page;
  const headline = blocks[page.headline];
  const stories = new Set(headline ? storiesOf(page) : []);
  const [firstStory] = stories;
  if (!headline || !firstStory) return chosen;
  const inFeed = insideAny(boxes, (box) => stories.has(box));
  const feedSize = sumUp(boxes, chosen, (block) => inFeed(block.box) * block.size)(page.root);
  if (feedSize < 0.3 * chosen.reduce((sum, block) => sum + block.size, 0)) return chosen;

  if (leadsAway(blocks.filter((block) => inFeed(block.box) && isStoryTitle(block)))) return chosen;

  const holdsFeed = sumUp(boxes, [{ box: firstStory }], () => 1);
  let holder = headline.line;
  let isStated = page.meta.get('og:type') === 'article';
  for (; holder.parent && !holdsFeed(holder.parent); holder = holder.parent) {
    isStated ||= holder.parent.tag === 'article';
  }
  const between = blocks.slice(
    headline.at,
    blocks.findIndex((block) => inFeed(block.box)),
  );
  const afterword = between.findIndex(
    (block, at) => at > 1 && block.size < 60 && AFTERWORD.test(block.text),
  );
  const inHolder = within(page, holder);
  const isChosen = new Set(chosen);
  const labels = `${firstStory.label} ${firstStory.parent?.label}`;
  // The article ends at a heading such as "More stories", at a feed that is named so, or with its element.
  const end = afterword < 0 ? between.findLastIndex(isParagraph) + 1 : afterword;
  const article =
    afterword >= 0 || FEED.test(labels)
      ? between.slice(0, end)
      : between.filter(({ box }) => inHolder(box));
  // The first of many like entries is no article of its own.
  if (
    holder.label === firstStory.label &&
    holder.tag !== 'article' &&
    holder.attributes.has('class')
  )
    return chosen;
  // Cards below an introduction are the page's own.
  if (!isStated && afterword < 0 && CARDS.test(labels)) return chosen;
  if (article.filter(isStoryTitle).length >= MIN_STORIES) return chosen;
  const paragraphs = article.filter(isParagraph);
  // A listing has an introduction too, but seldom two paragraphs set apart from the list.
  const prose = paragraphs.reduce((sum, block) => sum + block.prose, 0);
  if (paragraphs.length < (isStated && afterword >= 0 ? 1 : 2) || prose < MIN_ARTICLE_PROSE)
    return chosen;
  return article.filter((block) => block === headline || isParagraph(block) || isChosen.has(block));
}

/**
 * Readers' comments can outweigh a short article too. They stay on a page that does not call itself
 * an article, or says too little without them, as they may be a thread.
 */
export function withoutComments(
  page: Measurements,
  chosen: readonly Measured[],
): readonly Measured[] {
  if (page.meta.get('og:type') !== 'article') return chosen;
  const inComments = insideAny(page.boxes, (box) => COMMENTS.test(`${box.label} ${box.roleId}`));
  const own = chosen.filter(({ box }) => !inComments(box));
  const paragraphs = own.filter(
    ({ at, prose, stops }) => at > page.headline && prose > 0 && stops > 0,
  );
  return paragraphs.length >= 2 ? own : chosen;
}
