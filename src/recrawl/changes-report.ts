import { oneLine, printable, type Paint } from '../text/format/printable.js';
import { diffOf } from './diff.js';
import type { ChangeRecord } from './history.js';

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

/** The changes as the JSON formats give them. */
export function* changeObjects(changes: Iterable<ChangeRecord>): Iterable<object> {
  for (const record of changes) {
    const { url, change, at } = record;
    yield { url, change, at: new Date(at).toISOString(), diff: diffOf(record) ?? null };
  }
}
