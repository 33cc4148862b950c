import { structuredPatch } from 'diff';
import type { ChangeRecord } from './history.js';
import { jsonArray, oneLine, printable, toJson, type Paint } from '../text/format/printable.js';

/** Past this many lines added and removed, the texts are shown whole: a diff takes quadratic time. */
const MAX_EDITS = 2000;

/** A unified diff of the main text, without its header; undefined if there is none to show. */
export function diffOf({ change, before, after }: ChangeRecord): string | undefined {
  if (after === undefined || (change === 'changed' && before === undefined)) return undefined;
  const [old, current] = [before ? `${before}\n` : '', `${after}\n`];
  const patch = structuredPatch('', '', old, current, '', '', {
    context: 1,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return (old.replace(/.*\n/g, '-$&') + current.replace(/.*\n/g, '+$&')).trimEnd();
  return patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join('\n');
}

const COLOURS = { new: 'green', changed: 'yellow', gone: 'red' } as const;

export function* changesText(changes: Iterable<ChangeRecord>, paint: Paint): Iterable<string> {
  for (const record of changes) {
    const { at, change, url } = record;
    yield `${new Date(at).toISOString()}  ${paint(COLOURS[change], change.padEnd(7))}  ${oneLine(url)}\n`;
    const diff = change === 'changed' ? diffOf(record) : undefined;
    for (const line of diff ? printable(diff).split('\n') : []) {
      const style = line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim';
      yield `  ${paint(style, line)}\n`;
    }
  }
}

export function* changesJson(
  changes: Iterable<ChangeRecord>,
  format: 'json' | 'jsonl',
): Iterable<string> {
  if (format === 'json') yield* jsonArray(fieldsOf(changes));
  else for (const fields of fieldsOf(changes)) yield `${toJson(fields)}\n`;
}

function* fieldsOf(changes: Iterable<ChangeRecord>): Iterable<object> {
  for (const record of changes) {
    const { url, change, at } = record;
    yield { url, change, at: new Date(at).toISOString(), diff: diffOf(record) ?? null };
  }
}
