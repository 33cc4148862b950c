import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { codeOf, messageOf, UsageError } from '../../errors.js';
import { startsLikeHtml } from '../../web/http/content-type.js';
import { decodeText } from '../../web/http/decode.js';
import { rowsOf, type Row } from './examples-rows.js';
import { readUserFile, unreadable } from './user-file.js';

const MAX_MEGABYTES = 256;
const GZIP = Buffer.of(0x1f, 0x8b);
/** What file managers and archivers leave behind. */
const LITTER = /^(\.|__MACOSX$|thumbs\.db$|desktop\.ini$)|~$/i;

/** The rows of a file of examples, or a row for each file in a folder's sub-folders. */
export async function readRows(path: string): Promise<Row[]> {
  if (isFolder(path)) return folderRows(path);
  const text = decodeText(unpacked(path));
  if (text.includes('\0')) throw new UsageError(`${path} is not text. Save it as UTF-8 CSV`);
  return rowsOf(text, path);
}

async function folderRows(path: string): Promise<Row[]> {
  const { mainText } = await import('../../text/main-text/index.js');
  const labels = namesIn(path).filter((name) => isFolder(join(path, name)));
  if (labels.length === 0) {
    throw new UsageError(
      `${path} has no sub-folders. Give each label one, with its examples in it`,
    );
  }
  return labels.flatMap((label) =>
    filesIn(join(path, label)).map((place): Row => {
      const bytes = unpacked(place);
      const isHtml = /\.x?html?(\.gz)?$/i.test(place) || startsLikeHtml(bytes);
      const content = decodeText(bytes, isHtml ? { contentType: 'text/html' } : {});
      if (content.includes('\0') || content.startsWith('%PDF-')) return { place, label, text: '' };
      try {
        const { title, text } = isHtml ? mainText(content) : { title: '', text: content.trim() };
        return { place, label, title, text };
      } catch (error) {
        throw new UsageError(`${place}: ${messageOf(error)}`);
      }
    }),
  );
}

const filesIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    return isFolder(path) ? filesIn(path) : [path];
  });

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !LITTER.test(name))
      .sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw unreadable(path, error);
  }
}

function unpacked(path: string): Buffer {
  const maxOutputLength = MAX_MEGABYTES * 2 ** 20;
  const tooLarge = (): UsageError => new UsageError(`${path} holds over ${MAX_MEGABYTES} MB`);
  if (statSync(path).size > maxOutputLength) throw tooLarge();
  const bytes = readUserFile(path);
  try {
    return bytes.subarray(0, 2).equals(GZIP) ? gunzipSync(bytes, { maxOutputLength }) : bytes;
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : unreadable(path, error);
  }
}
