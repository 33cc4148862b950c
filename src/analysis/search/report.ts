import { plural } from '../../text/format/figures.js';
import { cutEnd, noPaint, oneLine, type Paint } from '../../text/format/printable.js';
import type { SearchHit } from './search.js';
import { cutAtHighlights } from '../../text/search/snippet.js';

const MAX_HEADING = 80;

/** Says which words were looked for in place of those that were typed. */
export function correctionsLine(hits: readonly SearchHit[]): string | undefined {
  const corrections = Object.entries(hits.find((hit) => hit.corrections)?.corrections ?? {});
  const sentences = corrections.map(
    ([typed, meant]) => `"${typed}" is found nowhere, so it is corrected to "${meant}".`,
  );
  return sentences.length > 0 ? sentences.join(' ') : undefined;
}

export function* hitsText(hits: readonly SearchHit[], paint: Paint): Iterable<string> {
  const mark = (text: string): string =>
    paint === noPaint ? `**${text}**` : paint('bold', paint('yellow', text));
  const corrected = correctionsLine(hits);
  if (corrected) yield `${oneLine(corrected)}\n\n`;
  for (const [index, hit] of hits.entries()) {
    const { url, title, snippet, highlights, category, duplicates, section, near } = hit;
    const heading = title.includes(section.heading)
      ? ''
      : ` › ${oneLine(cutEnd(section.heading, MAX_HEADING))}`;
    const marked = cutAtHighlights(snippet, highlights).map(([piece, isMarked]) =>
      isMarked ? mark(oneLine(piece)) : oneLine(piece),
    );
    const notes = [
      near && '(near match)',
      category && `[${oneLine(category)}]`,
      duplicates > 0 && `+${plural(duplicates, 'duplicate')}`,
    ];
    yield [
      `${index > 0 ? '\n' : ''}${paint('bold', oneLine(title || url))}${heading}`,
      `  ${[paint('cyan', oneLine(section.url)), ...notes.filter(Boolean)].join('  ')}`,
      `  ${marked.join('')}\n`,
    ].join('\n');
  }
}
