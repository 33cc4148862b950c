import { matches } from '../frontier/rules/policy.js';
import { mimeTypes } from '../on-demand.cjs';
import type { Page } from '../operators/task.js';
import { isHtml } from '../web/http/content-type.js';
import { offeredName } from '../web/http/offered-name.js';
import { withoutQuery } from '../web/url/url.js';

/** A URL, with what is known of its answer. */
interface Download {
  readonly url: string;
  readonly redirects?: readonly string[];
  /** Its file name. */
  readonly name?: string;
  readonly mediaType?: string;
}

/** Whether `--keep` takes a URL, by any name that it goes by. */
export const isKept = (keep: readonly RegExp[], download: Download): boolean =>
  keep.length === 0 || namesOf(download).some((name) => matches(keep, name));

export const isPageKept = (
  keep: readonly RegExp[],
  {
    url,
    redirects,
    headers,
    contentType,
  }: Pick<Page, 'url' | 'redirects' | 'headers' | 'contentType'>,
): boolean => isKept(keep, { url, redirects, name: offeredName(headers), mediaType: contentType });

/** A PDF may be at `a.pdf?v=2`, `A.PDF` or `/view/7`, and `\.pdf$` is meant to take them all. */
function namesOf({ url, redirects = [], name, mediaType = '' }: Download): string[] {
  const urls = [url, ...redirects];
  const paths = urls.map(withoutQuery);
  const names = [...paths, name ?? []].flat();
  const endings = isHtml(mediaType) ? [] : (mimeTypes().extensions[mediaType] ?? []).slice(0, 1);
  return [
    ...urls,
    ...names,
    ...names.map((each) => each.replace(/\.\w+$/, (ending) => ending.toLowerCase())),
    ...endings.map((ending) => `${paths[0]}.${ending}`),
  ];
}
