/** JSON that is the same for equal values, whatever the order of their keys, and without the text that matches. */
export const canonicalJson = (value: unknown, ignored: readonly RegExp[] = []): string =>
  JSON.stringify(value, (_name, part: unknown) => {
    if (typeof part === 'string') return without(part, ignored);
    if (typeof part !== 'object' || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });

/** @param patterns Each has the flag `g`. */
export const without = (text: string, patterns: readonly RegExp[]): string =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text);
