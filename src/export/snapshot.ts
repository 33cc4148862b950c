import { applyEdits, type Edit } from '../text/format/edits.js';
import { scanTags } from '../text/html/tokenizer.js';
import { valueEdit } from './mirror/rewrite-html.js';

/** What a `<script>` may hold that a browser does not run. */
const DATA_TYPE = /json|template|html|xml|plain/i;
/** Event handlers that run without any action of the visitor's. */
const RUN_UNASKED = ['onload', 'onerror', 'onpageshow'];

/**
 * A rendered page without its scripts, which would otherwise run again over their own output.
 * @param relink Gives a link another href, or undefined to leave it.
 */
export function snapshotOf(
  html: string,
  xml: boolean,
  relink?: (href: string) => string | undefined,
): string {
  const edits: Edit[] = [];
  let scriptStart: number | undefined;
  scanTags(html, {
    xml,
    onTag(tag) {
      if (tag.name === 'script') {
        if (!tag.closing && !DATA_TYPE.test(tag.attribute('type') ?? '')) scriptStart = tag.start;
        const isOver = tag.closing || (tag.selfClosing && (xml || tag.namespace !== 'html'));
        if (!isOver || scriptStart === undefined) return;
        edits.push({ start: scriptStart, end: tag.end, text: '' });
        scriptStart = undefined;
      } else if (!tag.closing) {
        for (const name of RUN_UNASKED) {
          const span = tag.valueSpan(name);
          if (span) edits.push({ ...span, text: '' });
        }
        const href = tag.name === 'a' ? tag.attribute('href') : undefined;
        const other = href && relink?.(href);
        if (other) edits.push(valueEdit(html, tag.valueSpan('href')!, other));
      }
    },
  });
  return applyEdits(html, edits);
}
