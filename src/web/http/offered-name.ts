import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import type { Headers } from './http.js';

/** The file name that a response's Content-Disposition offers. It may be anything, even a path. */
export function offeredName(headers: Headers): string | undefined {
  const header = headers['content-disposition'];
  if (!header) return undefined;
  // Its parameters are written as a media type's are, and that parser is as lenient as a browser.
  const { params } = new MIMEType(`a/b;${header}`);
  const [, charset, extended] = /^([\w-]*)'[^']*'(.+)/s.exec(params.get('filename*') ?? '') ?? [];
  const written = extended ?? params.get('filename');
  if (!written) return undefined;
  // A header arrives as Latin-1, a character for each byte.
  const unescaped = written.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  const bytes = Buffer.from(unescaped, 'latin1');
  return isUtf8(bytes) && !/^iso/i.test(charset ?? '')
    ? bytes.toString()
    : bytes.toString('latin1');
}
