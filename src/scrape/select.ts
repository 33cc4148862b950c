import { messageOf, PageError, UsageError } from '../errors.js';
import type { Page } from '../operators/task.js';
import { isHtml } from '../web/http/content-type.js';
import { loadDom } from '../web/html/dom.js';
import { isSuccess } from '../web/http/http.js';
import { parseUrl } from '../web/url/url.js';

export type Fields = Record<string, string[]>;

/** Matches inside each other repeat their text, so a page's fields can be far larger than the page. */
const MAX_CHARACTERS = 64_000_000;

/** Reads `--select NAME=CSS` and `NAME=CSS@attribute` into a function that scrapes a page. */
export function fieldSelector(specs: readonly string[]): (page: Page) => Fields | undefined {
  if (specs.length === 0) return () => undefined;
  const selectors = specs.map(selectorOf);
  return ({ $, url, status, contentType, location }) => {
    const isMarkup = isSuccess(status) && (isHtml(contentType) || contentType.endsWith('xml'));
    const fields = new Map(selectors.map(({ name }) => [name, [] as string[]]));
    if (!isMarkup || location !== undefined) return Object.fromEntries(fields);

    const base = parseUrl($('base[href]').attr('href') ?? '', url) ?? url;
    let characters = 0;
    for (const { name, css, attribute } of selectors) {
      for (const element of $.root().find(css)) {
        const value = attribute
          ? $(element).attr(attribute)
          : $(element).text().replace(/\s+/g, ' ');
        if (value === undefined) continue;
        if ((characters += value.length) > MAX_CHARACTERS) {
          throw new PageError(
            'too-large',
            `the fields hold over ${MAX_CHARACTERS / 1e6} million characters, the limit for a page`,
          );
        }
        const isUrl = attribute === 'href' || attribute === 'src';
        fields.get(name)?.push((isUrl && parseUrl(value, base)?.href) || value.trim());
      }
    }
    return Object.fromEntries(fields);
  };
}

function selectorOf(spec: string): { name: string; css: string; attribute: string | undefined } {
  const [, name, css, attribute] = /^\s*([^=[]+?)\s*=\s*(.+?)(?:@([\w:-]+))?\s*$/s.exec(spec) ?? [];
  if (!name || !css) throw new UsageError(`--select: "${spec}" is not NAME=CSS, such as title=h1`);
  try {
    loadDom('<p>').root().find(css);
  } catch (error) {
    throw new UsageError(`--select: "${css}" is not a CSS selector (${messageOf(error)})`);
  }
  return { name, css, attribute };
}
