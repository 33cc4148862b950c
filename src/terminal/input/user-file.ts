import { existsSync, readFileSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../../errors.js';
import { decodeText } from '../../web/http/decode.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

export function unreadable(path: string, error: unknown): UsageError {
  return new UsageError(`cannot read ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
}

/** The bytes of a file that the user named. */
export function readUserFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

export const readUserText = (path: string): string => decodeText(readUserFile(path));

/** Text with LF line ends, and without the Markdown code fences that a pasted list may have around it. */
export const unfenced = (text: string): string =>
  text.replace(/\r\n?/g, '\n').replace(/^```\w*$/gm, '');

/** `page.html` is a mistyped file rather than a host, but `example.com/page.html` is a URL. */
export const looksLikePath = (word: string): boolean =>
  existsSync(word) || /^([./]|[a-z]:\\)|^[^/]*\.(x?html?|txt|xml)$/i.test(word);
