import { styleText } from 'node:util';
import { noPaint, oneLine, type Paint } from '../../text/format/printable.js';

/** Colours for a stream: none unless it is a terminal that has them, and none under NO_COLOR. */
export const paintFor = (stream: NodeJS.WriteStream): Paint =>
  stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : noPaint;

export const warningLine = (message: string): string =>
  `${paintFor(process.stderr)('yellow', 'warning:')} ${oneLine(message)}`;

export function warn(message: string): void {
  process.stderr.write(`${warningLine(message)}\n`);
}
