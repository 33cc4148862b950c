import { readFileSync } from 'node:fs';

/** Reads a file that ships with the package. Line ends become LF, as in an HTML parser, or a CSP hash would not match. */
export const readAsset = (path: string, base: string): string =>
  readFileSync(new URL(path, base), 'utf8').replaceAll('\r\n', '\n');

/** A page's own style sheet, after the rules that all pages share. */
export const readStyle = (path: string, base: string): string =>
  readAsset('theme.css', import.meta.url) + readAsset(path, base);
