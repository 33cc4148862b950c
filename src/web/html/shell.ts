// A shell is a page that has next to no text or links of its own, and scripts that would make them.
import type { CheerioAPI } from 'cheerio';
import { names } from '../../text/html/characters.js';
import { loadDom } from '../../text/html/dom.js';
import { INERT_RUN, scanTags } from '../../text/html/tokenizer.js';
import { flat } from '../../text/format/printable.js';

/** A page with more text of its own than this is no shell, whatever else it says. */
export const SHELL_TEXT = 120;
const SHELL_LINKS = 3;

const LOADING = '(?:loading|please wait|one moment)';
/** What a page says while it waits for its scripts, or for them to be turned on. */
const NOTICE = new RegExp(
  `^\\W*${LOADING}\\W*$|${LOADING}(?: \\w+){0,3} ?(?:…|\\.{3})$|(?:enable|requires?|needs?) javascript|javascript (?:enabled|is required)`,
  'i',
);
const TRAILS_OFF = /^.{0,30}(?:…|\.{3})$/;

/** What a page does just as well without. */
export const ADVERT_OR_TRACKER =
  /\b(ads?|adserver|advert\w*|track(er|ing)?|analytics|beacon|pixel|telemetry|collect|gtag|gtm|doubleclick|googlesyndication|googletagmanager)\b/i;

export const UNSHOWN = 'head, script, style, noscript';
export const FURNITURE = 'nav, header, footer, aside';
/** Where frameworks put the page. */
export const MOUNT =
  '#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-view], [ui-view], main, [aria-busy=true]';
const MEDIA = 'img, video, audio, canvas, iframe, frame, object, embed, input, textarea, select';
const BOXES = ':is(div, p, section, article, ul, ol, table, tbody)[id]';
const HEADINGS = 'h1, h2, h3, h4, h5, h6';

const RUNS = /^$|module|(java|ecma)script|babel/i;
/** What an inline script that makes a page is bound to mention. */
const WRITES =
  /innerHTML|innerText|textContent|insertAdjacent|replaceChildren|document\.write|\b(append\w*|prepend|html|render|mount|import|fetch)\s*\(|\bimport\b|\bnew Vue\b|\blocation\b/;

/** Whether HTML is a shell. This runs for every page, so nearly all are ruled out before a DOM is built. */
export function isShell(bytes: Buffer): boolean {
  if (!maySayLittle(bytes)) return false;
  try {
    return awaitsScripts(loadDom(bytes.toString()));
  } catch {
    // It is too large for a DOM.
    return false;
  }
}

/** More links than a shell's header and footer have together. */
const MANY_LINKS = 40;
const LINK_END = Buffer.from('/a>');
const SCRIPT_ENDS = ['/script', '/SCRIPT', '/Script'].map((spelling) => Buffer.from(spelling));
/** Most pages have said enough by then, so a large one is not decoded whole. */
const FIRST_LOOK = 16_384;
/** A tag that may be one of `MOUNT` or `BOXES`. */
const BOX_TAG = /^<(?:app-root|main[^>]*>\s*<\/|[^>]*\s(?:id|ng-view|ui-view|aria-busy)\b)/i;
const NOT_OWN = names(
  `title script style noscript noframes template svg ${FURNITURE.replaceAll(',', '')}`,
);

function maySayLittle(bytes: Buffer): boolean {
  for (let links = 0, at = 0; (at = bytes.indexOf(LINK_END, at + 1)) > 0;)
    if (++links > MANY_LINKS) return false;
  if (!SCRIPT_ENDS.some((end) => bytes.includes(end))) return false;
  for (let size = FIRST_LOOK; ; size *= 4) {
    const own = ownContentOf(bytes.toString('utf8', 0, size));
    if (!own) return false;
    if (size >= bytes.length)
      return own.mayHaveBox || own.text.length < 40 || NOTICE.test(own.text);
  }
}

/** What a page has outside `NOT_OWN`. Undefined as soon as that is too much for a shell. */
function ownContentOf(html: string): { text: string; mayHaveBox: boolean } | undefined {
  let [text, length, mayHaveBox, mayHide] = ['', 0, false, false];
  /** How many of each of `NOT_OWN` are open. */
  const open = new Map<string, number>();
  // Only a DOM can tell where a hidden element ends.
  const saysMuch = (): boolean => length > (mayHide ? 3 : 1) * SHELL_TEXT;
  scanTags(html, {
    skip: INERT_RUN,
    isDone: saysMuch,
    onTag(tag) {
      const { name, closing } = tag;
      if (NOT_OWN.has(name) && !(tag.selfClosing && tag.namespace !== 'html')) {
        const depth = (open.get(name) ?? 0) + (closing ? -1 : 1);
        if (depth > 0) open.set(name, depth);
        else open.delete(name);
      }
      if (open.size > 0) return;
      mayHaveBox ||= BOX_TAG.test(html.slice(tag.start, tag.end + 20));
      mayHide ||= tag.valueSpan('hidden') !== undefined;
    },
    onText(start, end) {
      if (open.size > 0) return;
      const piece = html
        .slice(start, end)
        .replace(/<[^<>]*>/g, '')
        .trim();
      text += piece;
      // No more than a DOM would count, which shortens references and drops NULs.
      length += flat(piece.replace(/&[#\w]+;?/g, '').replaceAll('\0', '')).length;
    },
  });
  return saysMuch() ? undefined : { text, mayHaveBox };
}

type Selection = ReturnType<CheerioAPI>;

function awaitsScripts($: CheerioAPI): boolean {
  const scripts = $('script')
    .toArray()
    .filter(({ attribs }) => RUNS.test(attribs.type ?? ''))
    .map((script) => ({ src: script.attribs.src, code: $(script).text() }))
    .filter(({ src, code }) =>
      src ? !(src.includes('//') && ADVERT_OR_TRACKER.test(src)) : WRITES.test(code),
    )
    // A tracker's snippet is short, and a bundle may mention anything.
    .filter(({ code }) => code.length > 1000 || !ADVERT_OR_TRACKER.test(code));
  const forwards = /http-equiv\W*refresh/i.test($('meta[http-equiv], noscript').toString());
  // A stub that forwards is followed without a browser.
  if (scripts.every(({ src, code }) => forwards && !src && /\blocation\b/.test(code))) return false;

  const hasFurniture = $(FURNITURE).text().trim() !== '';
  $(`${UNSHOWN}, ${FURNITURE}, template, svg, [hidden]:not(${MOUNT})`).remove();
  const textIn = (box: Selection): string => flat(box.text());
  const body = $('body');
  if (textIn(body).length > SHELL_TEXT || $('a[href]').length > SHELL_LINKS) return false;

  const isUnfilled = (box: Selection): boolean =>
    textIn(box) === ''
      ? box.find(MEDIA).length === 0
      : NOTICE.test(textIn(box)) || (TRAILS_OFF.test(textIn(box)) && !box.find(HEADINGS).length);
  const some = (css: string, test: typeof isUnfilled): boolean =>
    $(css)
      .toArray()
      .some((box) => test($(box)));
  // In any language, a placeholder is a few bare words or a picture.
  const holdsPlaceholder = (box: Selection): boolean =>
    !box.is('main') &&
    textIn(box).length < 40 &&
    !box.find(`p, li, a, input, iframe, ${HEADINGS}`).length;
  const inScripts = new Set(scripts.flatMap(({ code }) => code.split(/[^\w-]+/)));
  if (some(MOUNT, (box) => isUnfilled(box) || holdsPlaceholder(box))) return true;
  if (some(BOXES, (box) => isUnfilled(box) && inScripts.has(box.attr('id')!))) return true;
  // A title or a menu alone is a short page, unless it stands over a box that is still to be filled.
  if (some(BOXES, isUnfilled)) $(HEADINGS).remove();
  else if (hasFurniture && textIn(body) === '') return false;
  return isUnfilled(body);
}
