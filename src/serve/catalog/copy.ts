import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { mimeTypes } from '../../on-demand.cjs';
import { pathOf, type SavedFile, type SavedPages } from '../../store/saved-pages.js';
import { decodeText } from '../../web/http/decode.js';
import type { Page } from './page.js';

/** A URL's saved file. If the page is gone, its row describes the error, so the type and size come from the file. */
export function copyOf(saved: SavedPages, page: Page): SavedFile | undefined {
  const { url, file, kind, type, bytes, headers } = page;
  if (file === null) return undefined;
  if (kind === 'ok' || kind === 'sitemap')
    return { url, file, bytes, mediaType: type, contentType: headers['content-type'] || type };
  const mediaType = mimeTypes().lookup(file) || '';
  const size = statSync(pathOf(saved, file), { throwIfNoEntry: false })?.size ?? 0;
  return { url, file, bytes: size, mediaType, contentType: mediaType };
}

/** The first bytes of a saved file, as text. */
export function sourceOf(
  saved: SavedPages,
  { file, contentType }: SavedFile,
  most: number,
): string {
  const descriptor = openSync(pathOf(saved, file), 'r');
  try {
    const buffer = Buffer.alloc(most);
    const bytes = buffer.subarray(0, readSync(descriptor, buffer));
    return decodeText(bytes, { contentType, defaultEncoding: saved.defaultEncoding });
  } finally {
    closeSync(descriptor);
  }
}
