import { escapeUTF8 } from 'entities/escape';
import { printable, toJson } from './printable.js';
import { readFileSync } from 'node:fs';

/** With the controls that `printable` takes out, all that XML cannot hold even as a reference. */
const NOT_XML = /[\p{Surrogate}\ufffe\uffff]/gu;

/** Text for an element or a quoted attribute, in HTML or XML. What XML forbids becomes U+FFFD. */
export const escapeMarkup = (text: string): string =>
  escapeUTF8(printable(text).replace(NOT_XML, '\ufffd'));

/** JSON for the inside of a `<script>`, where references do not count and a `<` could end it. */
export const scriptJson = (value: unknown): string => toJson(value).replaceAll('<', '\\u003c');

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

/** Reads a file that ships with the package. Line ends become LF, as in an HTML parser, or a CSP hash would not match. */
export const readAsset = (path: string, base: string): string =>
  readFileSync(new URL(path, base), 'utf8').replaceAll('\r\n', '\n');

/** A page's own style sheet, after the rules that all pages share. */
export const readStyle = (path: string, base: string): string =>
  readAsset('theme.css', import.meta.url) + readAsset(path, base);
