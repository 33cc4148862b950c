// Only scripts that name one language: Latin, Cyrillic, Arabic and Devanagari each serve many.
const SCRIPTS = [
  ['ja', /[\p{sc=Hiragana}\p{sc=Katakana}]/gu, 0.1],
  ['ko', /\p{sc=Hangul}/gu, 0.25],
  ['zh', /\p{sc=Han}/gu, 0.25],
  ['th', /\p{sc=Thai}/gu, 0.5],
  ['el', /\p{sc=Greek}/gu, 0.5],
  ['he', /\p{sc=Hebrew}/gu, 0.5],
] as const;
const SAMPLE_LENGTH = 4000;

function canonical(tag = ''): string | undefined {
  const first = tag.split(',', 1)[0]?.trim().replaceAll('_', '-') ?? '';
  if (!/^[a-z]{2,3}(?:-|$)/i.test(first)) return undefined;
  try {
    return Intl.getCanonicalLocales(first)[0];
  } catch {
    return undefined;
  }
}

/** The BCP 47 tag that the markup states, else the one that the script makes clear, else ''. */
export function languageOf(meta: ReadonlyMap<string, string>, text: string): string {
  for (const key of ['lang', 'content-language', 'og:locale']) {
    const stated = canonical(meta.get(key));
    if (stated) return stated;
  }
  const sample = text.slice(0, SAMPLE_LENGTH);
  const count = (pattern: RegExp): number => sample.match(pattern)?.length ?? 0;
  const letters = count(/\p{L}/gu);
  return SCRIPTS.find(([, script, share]) => count(script) > share * letters)?.[0] ?? '';
}
