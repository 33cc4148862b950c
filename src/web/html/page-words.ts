import { decodeHTML } from 'entities/decode';
import { unescape } from 'node:querystring';
import { tokensOf } from '../../text/tokens.js';
import { isHtml } from '../http/content-type.js';
import { targetOf, withoutQuery } from '../url/url.js';
import { htmlReferences } from './references.js';

/** What a whole page says, read without a DOM. */
export interface PageWords {
  /** Each once, in lower case, and without those that only echo the page's URL. */
  readonly words: ReadonlySet<string>;
  readonly title: string;
  /** Its links as they are written, but for those to the root, which any page may have. */
  readonly hrefs: ReadonlySet<string>;
  readonly hasPasswordField: boolean;
}

export const hasWords = (mediaType: string): boolean => /^text\/|(?:json|xml)$/.test(mediaType);

/** @param source The decoded body, of a type that `hasWords`. */
export function pageWords(url: string, mediaType: string, source: string): PageWords {
  let [text, title, within, hasPasswordField] = ['', '', '', false];
  const { references } = htmlReferences(isHtml(mediaType) ? source : '', {
    pagesOnly: true,
    onTag(tag) {
      within = tag.closing ? '' : tag.name;
      hasPasswordField ||= within === 'input' && /^password$/i.test(tag.attribute('type') ?? '');
    },
    onText(start, end) {
      if (within === 'title') title ||= source.slice(start, end);
      if (within !== 'script' && within !== 'style') text += ` ${source.slice(start, end)}`;
    },
  });
  return {
    words: new Set(tokensOf(withoutEchoes(isHtml(mediaType) ? decodeHTML(text) : source, url))),
    title: title.trim(),
    hrefs: new Set(
      references.map(({ href }) => href).filter((href) => !/^(?:\/?|#.*)$/.test(href)),
    ),
    hasPasswordField,
  };
}

/** A text without the places where it repeats a URL or its path, escaped or not. */
function withoutEchoes(text: string, url: string): string {
  const target = targetOf(url);
  const echoes = [url, target, withoutQuery(target)].flatMap((echo) => [
    echo,
    unescape(echo),
    encodeURIComponent(echo),
  ]);
  return echoes.reduce((rest, echo) => rest.replaceAll(echo, ' '), text);
}
