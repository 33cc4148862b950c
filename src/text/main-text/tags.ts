import { Tokenizer } from 'htmlparser2';

export type Attributes = ReadonlyMap<string, string>;

export interface TagListener {
  open(tag: string, attributes: Attributes): void;
  /** The innermost open element ends; `written` is false where its end tag is missing. */
  close(written: boolean): void;
  text(text: string): void;
}

export const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** Elements that start a new line. */
export const BLOCK = names(`address article aside blockquote body caption center dd details dialog
  div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li
  main menu nav ol p pre section summary table tbody td tfoot th thead tr ul`);
export const HEADING = names('h1 h2 h3 h4 h5 h6');
const READ = names(`class id role itemprop style hidden aria-hidden href src alt start colspan name
  property http-equiv content lang xml:lang`);
const NONE: Attributes = new Map();
const VOID = names('area base br col embed frame hr img input link meta param source track wbr');
// Pages omit, repeat and misplace these, so their ends say nothing.
const DOCUMENT = names('html head body');
export const CELL = names('td th');
const TERM = names('dd dt');
const ENDED_BY: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['li', names('li')],
  ['dd', TERM],
  ['dt', TERM],
  ['td', CELL],
  ['th', CELL],
  ['tr', names('tr td th')],
  ['tbody', names('thead tbody tr td th')],
  ['option', names('option')],
  ['a', names('a')],
]);

/**
 * Reports a page as balanced elements. htmlparser2's own Parser spends time in proportion to the
 * depth on each tag, so the stack is kept here, over its tokenizer.
 */
export function readTags(html: string, listener: TagListener): void {
  const stack: string[] = [];
  const depths = new Map<string, number[]>();
  let tag = '';
  let attributes: Map<string, string> | undefined;
  let name = '';
  let value = '';

  const depthOf = (element: string): number => depths.get(element)?.at(-1) ?? -1;
  const isForeign = (): boolean => depthOf('svg') >= 0 || depthOf('math') >= 0;
  const closeTo = (depth: number, written: boolean): void => {
    while (stack.length > depth) {
      depths.get(stack.pop() ?? '')?.pop();
      listener.close(written && stack.length === depth);
    }
  };
  const open = (selfClosing: boolean): void => {
    if (BLOCK.has(tag) && stack.at(-1) === 'p') closeTo(stack.length - 1, false);
    const ended = ENDED_BY.get(tag);
    while (ended?.has(stack.at(-1) ?? '')) closeTo(stack.length - 1, false);
    listener.open(tag, attributes ?? NONE);
    const isEmpty = selfClosing && (tag === 'svg' || tag === 'a' || isForeign());
    if (isEmpty || VOID.has(tag) || DOCUMENT.has(tag)) return listener.close(true);
    if (!depths.has(tag)) depths.set(tag, []);
    depths.get(tag)?.push(stack.length);
    stack.push(tag);
  };
  const close = (element: string): void => {
    const depth = HEADING.has(element) ? Math.max(...[...HEADING].map(depthOf)) : depthOf(element);
    // A stray end tag cannot reach out of a table.
    if (depth >= 0 && depth >= depthOf('table')) closeTo(depth, true);
    else if (element === 'p' || element === 'br') {
      listener.open(element, NONE);
      listener.close(true);
    }
  };
  const ignore = (): void => {};

  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname(start, end) {
        tag = html.slice(start, end).toLowerCase();
        attributes = undefined;
      },
      onattribname(start, end) {
        name = html.slice(start, end).toLowerCase();
        value = '';
      },
      onattribdata: (start, end) => void (value += html.slice(start, end)),
      onattribentity: (point) => void (value += String.fromCodePoint(point)),
      onattribend() {
        if (READ.has(name) && !attributes?.has(name)) (attributes ??= new Map()).set(name, value);
      },
      onopentagend: () => open(false),
      onselfclosingtag: () => open(true),
      onclosetag: (start, end) => close(html.slice(start, end).toLowerCase()),
      ontext: (start, end) => listener.text(html.slice(start, end)),
      ontextentity: (point) => listener.text(String.fromCodePoint(point)),
      onend: () => closeTo(0, false),
      isInForeignContext: isForeign,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
}
