import type { ContentBlock } from '../main-text/markdown/blocks.js';
import { fenceFor } from '../main-text/markdown/escape.js';
import { runsOf } from './cut.js';

// Files that are no HTML, as blocks of Markdown.

/** Plain text stays text in a fence longer than any run of backticks in it. */
export function blocksOfPlainText(text: string): ContentBlock[] {
  const fence = fenceFor(text, 3);
  return [{ text, markdown: `${fence}\n${text}\n${fence}` }];
}

/** A Markdown file as it is, parted at each blank line that is neither in code nor before an indent. */
export function blocksOfMarkdown(source: string): ContentBlock[] {
  const parts: string[][] = [[]];
  let isAfterBlank = false;
  for (const { head, body, foot } of runsOf(source.split('\n'))) {
    const run = [...head, ...body, ...foot].join('\n');
    if (isAfterBlank && /^\S/.test(run)) parts.push([]);
    parts.at(-1)?.push(run);
    isAfterBlank = run.trim() === '';
  }
  return parts.map((lines) => {
    const markdown = lines.join('\n').trimEnd();
    const [, marks, title] = /^(#{1,6}) (.+)/.exec(markdown) ?? [];
    return marks && title
      ? { markdown, text: title, heading: { level: marks.length } }
      : { markdown, text: markdown };
  });
}
