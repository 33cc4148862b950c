import type * as Whatwg from '@exodus/bytes/whatwg.js';
import type * as Cheerio from 'cheerio' with { 'resolution-mode': 'import' };
import type * as HtmlParser from 'htmlparser2';
import type * as MimeTypes from 'mime-types';
import type * as TreeAdapter from 'parse5-htmlparser2-tree-adapter' with {
  'resolution-mode': 'import',
};
import type * as Tldts from 'tldts';
import type * as ToughCookie from 'tough-cookie';

export function cheerio(): typeof Cheerio;
export function htmlParser(): typeof HtmlParser;
export function mimeTypes(): typeof MimeTypes;
export function tldts(): typeof Tldts;
export function toughCookie(): typeof ToughCookie;
export function treeAdapter(): typeof TreeAdapter;
export function whatwgEncoding(): typeof Whatwg;
