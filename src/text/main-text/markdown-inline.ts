import { collapse, type Block, type Box } from './outline.js';

const SAFE_SCHEME = /^(?:https?|ftp|mailto|tel):/;
// Longer addresses are left out: one link around many blocks is written once for each of them.
const MAX_URL_LENGTH = 2048;
const MARKS = { '': '', strong: '**', emphasis: '*' } as const;

const escapeText = (text: string): string =>
  text.replace(/[\\`*[\]<|~]|&(?=#?\w{1,32};)|(?<![a-z\d])_|_(?![a-z\d])/gi, (mark) =>
    mark === '<' ? '&lt;' : `\\${mark}`,
  );

const escapeLineStart = (line: string): string =>
  line.replace(/^[#>+=-]/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

/** A run of backticks that nothing in `code` can close. */
export function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** The absolute address of a link, unless it could run code. */
export function destination(href: string | undefined, base: string): string | undefined {
  if (href === undefined || href.length > MAX_URL_LENGTH || !URL.canParse(href, base)) return;
  const url = new URL(href, base).href;
  if (!SAFE_SCHEME.test(url)) return;
  return url.replace(/[ ()<>\\`|"]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

/** Markdown's marks must touch the words that they enclose, so the spaces go outside. */
function wrap(text: string, mark: (words: string) => string): string {
  const words = text.trim();
  if (!words) return text;
  return `${/^\s/.test(text) ? ' ' : ''}${mark(words)}${/\s$/.test(text) ? ' ' : ''}`;
}

function styled(text: string, { style, tag, attributes }: Box, base: string): string {
  if (tag === 'img') {
    const source = destination(attributes.get('src'), base);
    return source ? ` ![${escapeText(collapse(attributes.get('alt') ?? ''))}](${source}) ` : ' ';
  }
  return wrap(text, (words) => {
    if (style !== 'code') return MARKS[style] + escapeText(words) + MARKS[style];
    const fence = fenceFor(words, 1);
    return fence.length > 1 ? `${fence} ${words} ${fence}` : fence + words + fence;
  });
}

function runsOf<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && keyOf(run[0]) === keyOf(item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/**
 * A code span would lose its fence if it touched another or a bare address, and `!` before a link
 * would make an image.
 */
function join(pieces: readonly string[]): string {
  const apart = (piece: string, next = ''): string => {
    if (next.startsWith('`') && /`$|:\/\/|www\./i.test(piece.slice(piece.lastIndexOf(' ') + 1)))
      return `${piece} `;
    return piece.endsWith('!') && next.startsWith('[') ? `${piece.slice(0, -1)}\\!` : piece;
  };
  return pieces
    .filter(Boolean)
    .map((piece, at, all) => apart(piece, all[at + 1]))
    .join('');
}

/** A block's lines, with links, images, emphasis and code, and all other text escaped. */
export function inlineMarkdown({ spans }: Block, base: string): string[] {
  const lineMarkdown = (line: Block['spans']): string =>
    join(
      runsOf(line, ({ box }) => box.href).map((link) => {
        const url = destination(link[0].box.href, base);
        const text = join(
          runsOf(link, ({ box }) => (box.tag === 'img' ? box : box.style)).map((run) =>
            styled(run.map((span) => span.text).join(''), run[0].box, base),
          ),
        );
        return url ? wrap(text, (words) => `[${words}](${url})`) : text;
      }),
    );

  return runsOf(spans, ({ box }) => box.tag === 'br')
    .map((line) => escapeLineStart(collapse(lineMarkdown(line))))
    .filter(Boolean);
}
