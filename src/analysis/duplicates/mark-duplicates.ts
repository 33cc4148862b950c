import { deflateSync, inflateSync } from 'node:zlib';
import { map, type OperatorFunction } from 'rxjs';
import { banding } from '../../text/similarity/bands.js';
import { fingerprintOf } from '../../text/similarity/fingerprint.js';
import { NearIndex, originalOf } from '../../text/similarity/near-index.js';
import {
  cachedShingles,
  checkedThreshold,
  DEFAULT_THRESHOLD,
} from '../../text/similarity/shingles.js';

/**
 * Adds `duplicateOf`: the URL of the first earlier original whose main text is near this page's.
 * A page with none is an original itself. The originals' texts stay in memory, packed, and shared by all
 * subscriptions, since a crawl subscribes once for each URL: call it anew for each crawl.
 *
 * ```text
 * pages  -a-b-c|    c repeats a
 * out    -a-b-C|    C has duplicateOf a.url
 * ```
 */
export function markDuplicates<P extends { readonly url: string; readonly mainText: string }>(
  options: {
    /** The least similarity, from 0.5 to 1. Default: 0.9. */
    readonly threshold?: number;
  } = {},
): OperatorFunction<P, P & { readonly duplicateOf: string | undefined }> {
  const threshold = checkedThreshold(options.threshold ?? DEFAULT_THRESHOLD);
  const keysOf = banding(threshold);
  const pages = new Map<number, { readonly url: string; readonly packed: Buffer }>();
  const originals = new NearIndex(
    threshold,
    cachedShingles((id) => inflateSync(pages.get(id)!.packed).toString()),
  );
  const byHash = new Map<string, string>();

  const originalUrl = (url: string, text: string): string => {
    const fingerprint = fingerprintOf(text);
    if (!fingerprint) return url;
    const { hash, signature } = fingerprint;
    if (!byHash.has(hash)) {
      const id = byHash.size;
      pages.set(id, { url, packed: Buffer.from(deflateSync(text, { level: 1 })) });
      const original = originalOf({ id, signature, keys: keysOf(signature) }, originals);
      if (original !== undefined) pages.delete(id);
      byHash.set(hash, pages.get(original ?? id)!.url);
    }
    return byHash.get(hash)!;
  };

  return map((page) => {
    const original = originalUrl(page.url, page.mainText);
    // A page that comes again, as on a retry, is no copy of itself.
    return { ...page, duplicateOf: original === page.url ? undefined : original };
  });
}
