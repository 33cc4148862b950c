import { CALLOUT } from './conventions/convention.js';
import { byTagAndClass, glance, isElement, type Element } from './element.js';
import { HEADING } from './tags.js';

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
  /(?:^|\s)(?:(?:site|page|global|main|top|left|right|docs?|col|side|book|theme)[-_]?)?(?:footer|sidebar|nav|navbar|navigation|breadcrumbs?|nav[-_]?(?:header|footer)|site[-_]?(?:description|tagline|slogan)|slogan)(?:\s|$)/i;
const OUTER_NAMED = /(?:^|\s)(?:(?:site|global|main|top)[-_]?)?(?:header|masthead|menu)(?:\s|$)/i;
const BOX = /^(?:div|ul|ol|table|td|p|section|span|aside|header|address|small)$/;
const INVISIBLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

const SECTION = /^section\b|\s(?:(?:ref|sub)?sect(?:ion|\d)|chapter|level\d)(?:\s|$)/;

export const isSection = ({ label }: Pick<Traits, 'label'>): boolean => SECTION.test(label);

/** An id that is made from a heading says what the text is about, and not what part it plays. */
function roleIdOf(element: Element, label: string): string {
  const id = element.attributes.get('id') ?? '';
  if (!id || HEADING.has(element.tag) || element.tag === 'dt') return '';
  const opensWithHeading = (): boolean =>
    glance(element, 8).some((node) => isElement(node) && HEADING.has(node.tag));
  return isSection({ label }) && opensWithHeading() ? '' : id;
}

function landmarkOf({ tag, attributes }: Element, id: string, inContent: boolean): Landmark {
  const role = attributes.get('role') ?? '';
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
  if (!BOX.test(tag) || (inContent && attributes.has(CALLOUT))) return undefined;
  const label = `${classes} ${id}`;
  if (/-breadcrumbs?(?:\s|$)/i.test(label) && tag !== 'div') return 'furniture';
  return NAMED.test(label) || (!inContent && OUTER_NAMED.test(label)) ? 'furniture' : undefined;
}

export interface Traits {
  /** The tag and its classes. The rows of a listing, or the posts of a thread, have the same label. */
  readonly label: string;
  /** The id, unless it only names a section of the text. */
  readonly roleId: string;
  /** A bit for each of `HINTS` that the element's words suggest. */
  readonly hints: number;
  readonly landmark: Landmark;
}

// A label is compared once for each block inside its element.
const MAX_LABEL_LENGTH = 200;
const TELLING = new Set(['id', 'role', 'itemprop', 'aria-hidden', 'hidden', 'style', CALLOUT]);

function traitsOf(element: Element, inContent: boolean): Traits {
  const { tag, attributes } = element;
  const label = `${tag} ${attributes.get('class') ?? ''}`;
  const roleId = roleIdOf(element, label);
  const others = `${roleId} ${attributes.get('role') ?? ''} ${attributes.get('itemprop') ?? ''}`;
  const unseen = attributes.get('aria-hidden') === 'true' ? bits('unseen') : 0;
  return {
    label: label.slice(0, MAX_LABEL_LENGTH),
    roleId,
    hints: hintsOf(`${label} ${others}`) | unseen,
    landmark: tag === 'noscript' ? 'hidden' : landmarkOf(element, roleId, inContent),
  };
}

/** Reads one page's elements. Those with nothing to tell but their tag and classes share their traits. */
export function traitsReader(): typeof traitsOf {
  const outside = byTagAndClass((element) => traitsOf(element, false));
  const inside = byTagAndClass((element) => traitsOf(element, true));
  return (element, inContent) => {
    for (const name of element.attributes.keys())
      if (TELLING.has(name)) return traitsOf(element, inContent);
    return inContent ? inside(element) : outside(element);
  };
}
