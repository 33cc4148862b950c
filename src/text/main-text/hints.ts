import type { Attributes } from './tags.js';

/** What an element may be, by the words in its tag, class, id, role and itemprop. */
const VOCABULARY = {
  main: 'main',
  article: 'article story post entry blog news hentry',
  body: 'articlebody body text txt prose markdown richtext rich rte wysiwyg description detail details',
  content: 'content contents cont con',
  navigation:
    'nav navigation navbar menu submenu menubar breadcrumb breadcrumbs crumb crumbs pagination pager paging prev previous next toc skip dropdown toolbar',
  header: 'header masthead banner head top topbar',
  footer: 'footer foot bottom copyright contentinfo legal disclaimer disclosure',
  sidebar: 'aside sidebar side rail widget widgets complementary secondary',
  comment: 'comment comments reply replies respond disqus discussion review reviews',
  related:
    'related recommended recommend recommendations recirc more popular trending latest recent hot similar teaser also upsell',
  share: 'share sharing social follow like likes print actions action tools vote rating reactions',
  advert: 'ad ads advert advertisement advertising sponsor sponsored promo adv',
  signup: 'newsletter subscribe subscription signup login register cta form search contact',
  overlay: 'modal popup dialog overlay cookie cookies consent gdpr tooltip drawer alert popover',
  byline:
    'author byline bio meta date time timestamp published tags tag category categories source info user username signature profile avatar stats editor',
  caption: 'caption figcaption figure credit credits photo image img gallery video media player',
  control: 'button btn label filter filters facet sort cart tab tabs toggle',
  card: 'card cards item tile grid list carousel slider slide swiper',
  title: 'title headline heading subtitle hero intro summary excerpt lead',
  product: 'product products price pricing spec specs feature features faq accordion service',
  thread: 'message thread topic answer question forum',
  unseen: 'hidden hide sr invisible visually screen mobile noscript',
  quote: 'blockquote quote tweet twitter embed testimonial testimonials',
  table: 'table',
  code: 'pre code highlight docs doc documentation',
} as const;

export type Hint = keyof typeof VOCABULARY;
export const HINTS = Object.keys(VOCABULARY) as readonly Hint[];

/** The bits that stand for these hints in a set of hints. */
const bits = (...hints: readonly Hint[]): number =>
  hints.reduce((set, hint) => set | (1 << HINTS.indexOf(hint)), 0);

const BIT_OF_WORD = new Map(
  HINTS.flatMap((hint) => VOCABULARY[hint].split(' ').map((word) => [word, bits(hint)] as const)),
);

function hintsOf(label: string): number {
  let hints = 0;
  for (const word of label.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? []) {
    hints |= BIT_OF_WORD.get(word.toLowerCase()) ?? 0;
  }
  return hints;
}

/** An element's stated place in the page. Furniture belongs to the site and not to the page. */
type Landmark = 'main' | 'article' | 'furniture' | 'hidden' | undefined;

const FURNITURE =
  /^(?:nav|footer|navigation|contentinfo|complementary|menubar|search|dialog|alertdialog)$/;
// Inside the content, a header is the article's own.
const OUTER_FURNITURE = /^(?:header|banner)$/;
const NOTE = /note|topic|admonition|callout|warning|\btip\b/i;
const NAMED =
  /(?:^|\s)(?:(?:site|page|global|main|top|left|right|doc)[-_]?)?(?:footer|sidebar|nav|navbar|navigation|breadcrumbs?|nav[-_]?(?:header|footer))(?:\s|$)/i;
const OUTER_NAMED = /(?:^|\s)(?:(?:site|global|main|top)[-_]?)?(?:header|masthead|menu)(?:\s|$)/i;
const BOX = /^(?:div|ul|ol|table|td|p|section|span|aside|header|address|small)$/;
const INVISIBLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

function landmarkOf(tag: string, attributes: Attributes, inContent: boolean): Landmark {
  const role = attributes.get('role') ?? '';
  const id = attributes.get('id') ?? '';
  const classes = attributes.get('class') ?? '';
  const hidden = attributes.get('hidden');
  const style = attributes.get('style') ?? '';
  // React streams content in hidden elements with ids like S:1, and moves it into place.
  const isHidden = hidden !== undefined && hidden !== 'until-found' && !/^S:\w+$/.test(id);
  if (isHidden || INVISIBLE.test(style)) return 'hidden';
  if (tag === 'main' || role === 'main') return 'main';
  if (tag === 'article' || role === 'article') return 'article';
  if (FURNITURE.test(tag) || FURNITURE.test(role)) return 'furniture';
  if (!inContent && (OUTER_FURNITURE.test(tag) || OUTER_FURNITURE.test(role))) return 'furniture';
  if (tag === 'aside' && !(inContent && NOTE.test(`${role} ${classes}`))) return 'furniture';
  if (!BOX.test(tag)) return undefined;
  // A section's id is commonly made from its heading, and a manual may have one on navigation.
  const label = tag === 'section' && inContent ? classes : `${classes} ${id}`;
  return NAMED.test(label) || (!inContent && OUTER_NAMED.test(label)) ? 'furniture' : undefined;
}

export interface Traits {
  /** Tag and classes: alike for the rows of a listing or the posts of a thread. */
  readonly label: string;
  readonly hints: number;
  readonly landmark: Landmark;
}

// A label is compared once for each block inside its element.
const MAX_LABEL_LENGTH = 200;
const TELLING = ['id', 'role', 'itemprop', 'aria-hidden', 'hidden', 'style'];

function traitsOf(tag: string, attributes: Attributes, inContent: boolean): Traits {
  const label = `${tag} ${attributes.get('class') ?? ''}`;
  const others = ['id', 'role', 'itemprop'].map((name) => attributes.get(name) ?? '').join(' ');
  const unseen = attributes.get('aria-hidden') === 'true' ? bits('unseen') : 0;
  return {
    label: label.slice(0, MAX_LABEL_LENGTH),
    hints: hintsOf(`${label} ${others}`) | unseen,
    landmark: tag === 'noscript' ? 'hidden' : landmarkOf(tag, attributes, inContent),
  };
}

/** Reads one page's elements. Most repeat an earlier one's tag and classes, and share its traits. */
export function traitsReader(): typeof traitsOf {
  const known = new Map<string, Traits>();
  return (tag, attributes, inContent) => {
    if (attributes.size > 0 && TELLING.some((name) => attributes.has(name))) {
      return traitsOf(tag, attributes, inContent);
    }
    const key = `${+inContent}${tag} ${attributes.get('class') ?? ''}`;
    let traits = known.get(key);
    if (!traits) known.set(key, (traits = traitsOf(tag, attributes, inContent)));
    return traits;
  };
}
