import type { SearchHit } from './search.js';
import { plural } from '../../text/format/figures.js';
import { noPaint, oneLine, type Paint } from '../../text/format/printable.js';

export function* hitsText(hits: readonly SearchHit[], paint: Paint): Iterable<string> {
  const mark = (text: string): string =>
    paint === noPaint ? `**${text}**` : paint('bold', paint('yellow', text));
  for (const [index, hit] of hits.entries()) {
    const { url, title, snippet, highlights, category, duplicates } = hit;
    let marked = '';
    let at = 0;
    for (const [start, end] of highlights) {
      marked += oneLine(snippet.slice(at, start)) + mark(oneLine(snippet.slice(start, end)));
      at = end;
    }
    const notes = [
      category && `[${oneLine(category)}]`,
      duplicates > 0 && `+${plural(duplicates, 'duplicate')}`,
    ];
    yield [
      `${index > 0 ? '\n' : ''}${paint('bold', oneLine(title || url))}`,
      `  ${[paint('cyan', oneLine(url)), ...notes.filter(Boolean)].join('  ')}`,
      `  ${marked}${oneLine(snippet.slice(at))}\n`,
    ].join('\n');
  }
}
