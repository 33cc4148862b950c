/** Control characters but tab and newline, and the marks that reorder text. */
// oxlint-disable-next-line no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text from a page or a server, made safe for a terminal: it can move no cursor and set no colour. */
export const printable = (text: string): string =>
  text.replace(/\r\n/g, '\n').replace(CONTROLS, (mark) => (mark === '\f' ? ' ' : '\ufffd'));

/** What a browser draws nothing for, and what neither XML nor YAML can hold. */
const UNSEEN = new RegExp(`${CONTROLS.source}|[\\ufffe\\uffff]`, 'g');

/** A page's text as it is read: what `printable` would mark is left out, or becomes the space that it stands for. */
export const withoutControls = (text: string): string =>
  text.replace(UNSEEN, (mark, at: number) => {
    if (mark === '\r') return text[at + 1] === '\n' ? '' : '\n';
    return '\v\f\x85'.includes(mark) ? ' ' : '';
  });

/** Each run of white space as one space, and none at the ends. */
export const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, ' '));

/** The start of a text, of at most `length` UTF-16 units. It never ends in half of a surrogate pair. */
export const startOf = (text: string, length: number): string =>
  text.length > length ? text.slice(0, length).replace(/[\ud800-\udbff]$/, '') : text;

/** Shortens a text to `width`, and marks the cut with an ellipsis. */
export const cutEnd = (text: string, width: number): string =>
  text.length > width ? `${startOf(text, width - 1)}…` : text;

/** Orders texts by their code units, which is the same in every locale. */
export const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (style: Style, text: string) => string;

export const noPaint: Paint = (_style, text) => text;

/** YAML 1.1 also takes the two separators for line ends. */
const TO_ESCAPE = new RegExp(`${UNSEEN.source}|[\\u2028\\u2029]`, 'g');

/** JSON that is safe on a terminal and as YAML too: JSON itself escapes only the first 32 controls. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    TO_ESCAPE,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** A JSON array in pieces, one value a line. */
export function* jsonArray(values: Iterable<unknown>): Generator<string> {
  let before = '[';
  for (const value of values) {
    yield before + toJson(value);
    before = ',\n';
  }
  yield before === '[' ? '[]\n' : ']\n';
}

/** Values as one JSON array, or for `jsonl`, as one a line. */
export function* jsonOf(values: Iterable<unknown>, format: 'json' | 'jsonl'): Iterable<string> {
  if (format === 'json') yield* jsonArray(values);
  else for (const value of values) yield `${toJson(value)}\n`;
}

/** How many examples a report gives of something that it has many of. */
export const FIRST_FEW = 5;

/** A heading, with lines of plain text under it. */
export const groupText = (heading: string, lines: readonly string[]): string =>
  `${[heading, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n')}\n\n`;
