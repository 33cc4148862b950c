import { escapeMarkup } from './markup.js';

/** HTML that is known to be safe. */
export interface Markup {
  readonly html: string;
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function htmlOf(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (typeof content !== 'object') return escapeMarkup(String(content));
  return 'html' in content ? content.html : content.map(htmlOf).join('');
}

/** A template in which every value is text, unless it came from such a template itself. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]): Markup => ({
  html: parts.map((part, at) => part + htmlOf(values[at])).join(''),
});
