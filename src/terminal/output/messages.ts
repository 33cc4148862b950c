import { styleText } from 'node:util';
import { noPaint, oneLine, type Paint } from '../../text/format/printable.js';

/** Colours for a stream: none unless it is a terminal that has them, and none under NO_COLOR. */
export const paintFor = (stream: NodeJS.WriteStream): Paint =>
  stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : noPaint;

/** Prints a line above the live list, while there is one that would draw over it. */
let printAbove: ((line: string) => void) | undefined;

export function printWarningsWith(print: typeof printAbove): void {
  printAbove = print;
}

export function warn(message: string): void {
  const line = `${paintFor(process.stderr)('yellow', 'warning:')} ${oneLine(message)}`;
  if (printAbove) printAbove(line);
  else process.stderr.write(`${line}\n`);
}
