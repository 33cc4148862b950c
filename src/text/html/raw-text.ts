/** The elements that hold text and no tags. Not `noscript`: a crawler runs no scripts. */
export const RAW_TEXT: ReadonlySet<string> = new Set(
  'script style title textarea xmp iframe noembed noframes plaintext'.split(' '),
);

const END_TAGS = new Map(
  [...RAW_TEXT].map((name) => [name, new RegExp(`</${name}[ \\t\\n\\r\\f/>]`, 'gi')]),
);

// `<!` alone is consumed, because the dashes of `<!-->` also close it.
const SCRIPT_MARKS = /<!(?=--)|-->|<\/?script[ \t\n\r\f/>]/gi;

/** Where the text of such an element ends: at its end tag, or with the document. */
export function rawTextEnd(html: string, name: string, from: number): number {
  if (name === 'plaintext') return html.length;
  if (name === 'script') return scriptEnd(html, from);
  const endTag = END_TAGS.get(name)!;
  endTag.lastIndex = from;
  return endTag.exec(html)?.index ?? html.length;
}

/** After `<!--`, a script may write `<script></script>` without ending itself. */
function scriptEnd(html: string, from: number): number {
  let state: 'plain' | 'escaped' | 'nested' = 'plain';
  SCRIPT_MARKS.lastIndex = from;
  for (let match; (match = SCRIPT_MARKS.exec(html));) {
    const [mark] = match;
    if (mark === '-->') state = 'plain';
    else if (mark === '<!') state = state === 'plain' ? 'escaped' : state;
    else if (mark[1] !== '/') state = state === 'escaped' ? 'nested' : state;
    else if (state === 'nested') state = 'escaped';
    else return match.index;
  }
  return html.length;
}
