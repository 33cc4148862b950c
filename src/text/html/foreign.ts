import { names } from './characters.js';
import type { Namespace, Tag } from './tag.js';

/** HTML start tags that end the SVG or MathML around them. */
const BREAKS_OUT = names(`b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5
  h6 head hr i img li listing menu meta nobr ol p pre ruby s small span strong strike sub sup table
  tt u ul var`);

/** HTML elements whose end tag is taken to close an `<svg>` that was left open inside them. */
const CONTAINERS = names(`a article aside b blockquote br button dd details div dl dt em figure
  footer h1 h2 h3 h4 h5 h6 header i label li main nav ol p section small span strong summary table
  td template th tr ul`);

const VOID = names(`area base basefont bgsound br col embed frame hr image img input keygen link
  meta param source track wbr`);

const SVG_HOLDS_HTML = names('foreignobject desc title');
const MATH_HOLDS_HTML = names('mi mo mn ms mtext');

interface OpenElement {
  readonly name: string;
  /** The namespace of its children. */
  readonly holds: Namespace;
}

/**
 * Follows `<svg>` and `<math>`, inside which HTML is tokenized differently. It knows only the
 * elements from the outermost of those inwards, which spares building a tree for the rest.
 */
export class ForeignContent {
  private readonly open: OpenElement[] = [];
  /** How many are open by each name, so that a stray end tag needs no search. */
  private readonly counts = new Map<string, number>();

  /** While this holds, `follow` must see every tag; otherwise only `<svg>` and `<math>`. */
  get active(): boolean {
    return this.open.length > 0;
  }

  get namespace(): Namespace {
    return this.active ? this.open.at(-1)!.holds : 'html';
  }

  /** Takes the next tag in, and gives the namespace of the element if it opens one. */
  follow(tag: Tag): Namespace {
    if (!tag.closing) return this.enter(tag);
    if (this.active) this.leave(tag.name);
    return 'html';
  }

  private enter(tag: Tag): Namespace {
    const { name } = tag;
    if (this.active && breaksOut(tag)) this.returnToHtml();
    let { namespace } = this;
    if (namespace === 'html' && (name === 'svg' || name === 'math')) namespace = name;
    else if (name === 'svg' && this.open.at(-1)?.name === 'annotation-xml') namespace = name;

    if (namespace === 'html' ? this.active && !VOID.has(name) : !tag.selfClosing) {
      this.open.push({ name, holds: holdsHtml(tag, namespace) ? 'html' : namespace });
      this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
    }
    return namespace;
  }

  private leave(name: string): void {
    if (this.counts.get(name)) while (this.pop() !== name);
    else if (CONTAINERS.has(name)) this.returnToHtml();
  }

  private returnToHtml(): void {
    while (this.namespace !== 'html') this.pop();
  }

  private pop(): string {
    const { name } = this.open.pop()!;
    this.counts.set(name, this.counts.get(name)! - 1);
    return name;
  }
}

const breaksOut = (tag: Tag): boolean =>
  tag.name === 'font'
    ? ['color', 'face', 'size'].some((name) => tag.valueSpan(name) !== undefined)
    : BREAKS_OUT.has(tag.name);

function holdsHtml(tag: Tag, namespace: Namespace): boolean {
  if (namespace !== 'math') return SVG_HOLDS_HTML.has(tag.name);
  if (tag.name !== 'annotation-xml') return MATH_HOLDS_HTML.has(tag.name);
  return /^(text\/html|application\/xhtml\+xml)$/i.test(tag.attribute('encoding') ?? '');
}
