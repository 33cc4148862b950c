import { byText, flat } from './printable.js';

/** JSON that is the same for equal values, whatever the order of their keys, and without the text that matches. */
export const canonicalJson = (value: unknown, ignored: readonly RegExp[] = []): string =>
  JSON.stringify(value, (_name, part: unknown) => {
    // Text that comes and goes takes the spaces around it along.
    if (typeof part === 'string' && ignored.length > 0) return flat(without(part, ignored));
    if (typeof part !== 'object' || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => byText(a, b)));
  });

/** @param patterns Each has the flag `g`. */
export const without = (text: string, patterns: readonly RegExp[]): string =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text);

/** A string, or a number with more digits than JavaScript's hold. */
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]{15,}(?:e[+-]?\d+)?/gi;
/** Each line repeats its path, so deep JSON can come to far more text than it is. */
const MAX_CHARACTERS = 64_000_000;

/** JSON as a line for each value, such as `items[0].price: 9.5`, whatever the order of its keys and its spacing. */
export function jsonLinesOf(json: string): string {
  const lines: string[] = [];
  let characters = 0;
  function add(path: string, value: unknown): void {
    const parts = typeof value === 'object' && value !== null ? Object.entries(value) : [];
    if (parts.length === 0)
      characters += lines[lines.push(`${path || '.'}: ${JSON.stringify(value)}`) - 1]!.length;
    if (characters > MAX_CHARACTERS)
      throw new RangeError('the JSON is too deep to compare by its paths');
    if (Array.isArray(value)) return value.forEach((item, at) => add(`${path}[${at}]`, item));
    for (const [name, part] of parts.sort(([a], [b]) => byText(a, b)))
      add(
        /^[\p{L}_$@][\p{L}\d_$-]*$/u.test(name)
          ? `${path}${path && '.'}${name}`
          : `${path}[${JSON.stringify(name)}]`,
        part,
      );
  }
  add(
    '',
    JSON.parse(
      json.replace(STRING_OR_LONG_NUMBER, (found) => (found[0] === '"' ? found : `"${found}"`)),
    ),
  );
  return lines.join('\n');
}
