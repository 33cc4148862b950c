/** Directives that take a value after a colon, and so look like the name of a crawler. */
const TAKES_VALUE = /^(?:unavailable[_-]after|max-[\w-]+)$/;

/**
 * What the contents of robots meta tags and X-Robots-Tag headers ask of one crawler.
 * A crawler's name (`otherbot: noindex, nofollow`) holds until the next name or the value's end.
 */
export function robotsTags(
  values: readonly string[],
  agent: string,
): { noindex: boolean; nofollow: boolean } {
  const names = [agent.toLowerCase(), 'robots', '*'];
  let noindex = false;
  let nofollow = false;
  for (const value of values) {
    let ours = true;
    let isValue = false;
    for (const [, word = '', colon] of value.toLowerCase().matchAll(/([\w*.+-]+)(\s*:)?|[,;]/g)) {
      if (colon && TAKES_VALUE.test(word)) {
        isValue = true;
        continue;
      }
      // The hours and minutes of a date are followed by a colon too.
      if (colon && !/^[\d+-]/.test(word)) ours = names.includes(word);
      else if (ours && !isValue) {
        noindex ||= word === 'noindex' || word === 'none';
        nofollow ||= word === 'nofollow' || word === 'none';
      }
      isValue = false;
    }
  }
  return { noindex, nofollow };
}
