import { structuredPatch } from 'diff';
import type { ChangeRecord } from './history.js';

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
