import { unescape } from 'node:querystring';
import { parseUrl } from '../web/url/url.js';

/** A page's anchors in one string, which takes a fraction of a Set's memory until it is needed. */
export const packAnchors = (anchors: readonly string[], isMarkdown: boolean): string =>
  JSON.stringify([anchors, isMarkdown]);

/** Judges fragments against a page's anchors, by the HTML standard's "indicated part" rules. */
export function fragmentJudge(packed: string): (fragment: string) => 'found' | 'missing' | 'route' {
  const [list, isMarkdown] = JSON.parse(packed) as [string[], boolean];
  // A forge ignores letter case, and also knows each anchor by the id that it really gives it.
  const fold = (name: string): string =>
    isMarkdown ? name.toLowerCase().replace(/^user-content-/, '') : name;
  const anchors = new Set([...list.map(fold), ...(isMarkdown ? ['readme'] : [])]);
  return (written) => {
    if (written === '' || anchors.has(written)) return 'found';
    // What follows `:~:` is a directive to the browser, such as text to scroll to.
    const fragment = parseUrl(`x:#${written}`)?.hash.slice(1).split(':~:', 1)[0] ?? '';
    const decoded = unescape(fragment);
    if (anchors.has(fragment) || anchors.has(fold(decoded)) || /^(top)?$/i.test(decoded))
      return 'found';
    return /^[/!]/.test(fragment) ? 'route' : 'missing';
  };
}
