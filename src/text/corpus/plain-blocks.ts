import type { ContentBlock } from '../main-text/markdown/blocks.js';
import { fenceFor } from '../main-text/markdown/escape.js';
import { lineRunsOf } from './cut.js';

// Files that are no HTML, as blocks of Markdown. They are parted by their lines, since a file may have
// 32 MB, and a tree from mdast takes seconds and over 100 MB for each megabyte.

/** Plain text stays text in a fence longer than any run of backticks in it. */
export function blocksOfPlainText(text: string): ContentBlock[] {
  const fence = fenceFor(text, 3);
  return [{ text, markdown: `${fence}\n${text}\n${fence}` }];
}

const HEADING = /^(#{1,6})[ \t]+(.+)/;
const UNDERLINED = /^([^\s>|`~*+-].*)\n(?:(=+)|--+)$/;

/**
 * A Markdown file without its front matter, parted around each heading and at each blank line that is
 * neither in code nor before an indent.
 */
export function blocksOfMarkdown(source: string): ContentBlock[] {
  const lines = source.replace(/\r\n?/g, '\n').replace(FRONT_MATTER, '').trimStart().split('\n');
  const parts: string[][] = [[]];
  let isEnded = false;
  for (const { head, body, foot } of lineRunsOf(lines)) {
    const run = [...head, ...body, ...foot].join('\n');
    if ((isEnded || HEADING.test(run)) && /^\S/.test(run) && parts[0]?.length) parts.push([]);
    const part = parts.at(-1) as string[];
    part.push(run);
    isEnded = run.trim() === '' || (part.length <= 2 && !!headingOf(part.join('\n').trimEnd()));
  }
  return parts.map((part) => {
    const markdown = part.join('\n').trimEnd();
    return { markdown, text: markdown, ...headingOf(markdown) };
  });
}

function headingOf(markdown: string): Pick<ContentBlock, 'text' | 'heading'> | undefined {
  const [, marks, title] = HEADING.exec(markdown) ?? [];
  if (marks && title)
    return { text: title.trimEnd().replace(/ #+$/, ''), heading: { level: marks.length } };
  const [, text, isTop] = UNDERLINED.exec(markdown) ?? [];
  return text ? { text, heading: { level: isTop ? 1 : 2 } } : undefined;
}

/** The YAML or TOML settings at the top of a Markdown file whose lines end in LF. */
export const FRONT_MATTER = /^(---|\+\+\+) *\n(?=[\w"-]+ *[:=])[^]*?\n\1 *(?=\n|$)/;
