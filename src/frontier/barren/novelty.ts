// Whether a page brings anything that its host has not given before. Asking makes it known.
import { hash } from 'node:crypto';
import type { PageRecords } from '../../store/records.js';
import { passagesOf } from '../../web/html/passages.js';
import type { Answer } from '../../web/http/answer.js';
import type { Body } from '../../web/http/body.js';
import { isHtml } from '../../web/http/content-type.js';
import { originOf } from '../../web/url/url.js';
import type { Memory } from './memory.js';

/** A larger body is taken to be new. */
const MAX_BYTES = 4 * 2 ** 20;

function newAmong(texts: Iterable<string>, url: string, memory: Memory): Set<string> {
  const host = `${originOf(url)} `;
  const added = memory.add(Array.from(new Set(texts), (text) => host + text));
  return new Set(added.map((text) => text.slice(host.length)));
}

export function hasNewRecord(
  url: string,
  records: PageRecords | undefined,
  memory: Memory,
): boolean {
  const rows = records?.items.map((row) => JSON.stringify(row)) ?? [];
  return rows.length > 0 && newAmong(rows, url, memory).size > 0;
}

/** @param urls The page's own, and then others whose echoes count for nothing either. */
export function hasNewContent(
  urls: readonly [string, ...string[]],
  { contentType, headers }: Answer,
  body: Body,
  memory: Memory,
): boolean {
  // A link check downloads no files.
  const isUnread = body.size === 0 && Number(headers['content-length']) > 0;
  if (isUnread || body.size > MAX_BYTES) return true;
  if (!isHtml(contentType) && !contentType.startsWith('text/'))
    return newAmong([hash('md5', body.bytes())], urls[0], memory).size > 0;
  const passages = [...passagesOf(body.bytes(), isHtml(contentType), urls)];
  const added = newAmong(passages.flat(), urls[0], memory);
  return passages.some(([whole, own]) => own !== '' && added.has(whole) && added.has(own));
}
