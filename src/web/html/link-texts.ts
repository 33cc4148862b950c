import { decodeHTML } from 'entities/decode';
import { isWebUrl } from '../url/url.js';
import { readHtmlHead, type HtmlHead } from './head.js';

export interface LinkText {
  /** Without a fragment. */
  readonly url: string;
  readonly text: string;
}

/** A link around more markup than this is a card or a mistake, and no name for its target. */
const MAX_MARKUP = 1000;

/** The text of each link to another page, and the page's head, from one pass. */
export function readLinkTexts(
  html: string,
  url: string,
): HtmlHead & { readonly links: LinkText[] } {
  const found: { href: string; markup: string }[] = [];
  let open: (typeof found)[number] | undefined;
  const head = readHtmlHead(html, url, {
    onTag(tag) {
      if (tag.name !== 'a') return;
      const href = tag.closing ? undefined : tag.attribute('href')?.split('#', 1)[0];
      open = href ? { href, markup: '' } : undefined;
      if (open) found.push(open);
    },
    onText(start, end) {
      if (open && open.markup.length <= MAX_MARKUP) open.markup += html.slice(start, end);
    },
  });
  const targets = new Map(
    [...new Set(found.map(({ href }) => href))].map((href) => [href, head.resolve(href)]),
  );
  const links = found.flatMap(({ href, markup }) => {
    const target = targets.get(href);
    const isOther =
      target && isWebUrl(target) && target.href !== url && markup.length <= MAX_MARKUP;
    return isOther ? [{ url: target.href, text: decodeHTML(markup.replace(/<[^>]*>/g, '')) }] : [];
  });
  return { ...head, links };
}
