// Scripts that run in the tab. They are text, as this project is compiled without the DOM's types.

const CHANGES = `globalThis[Symbol.for('rxcrawl.changes')]`;

/** Runs before the page's own scripts. */
export const WATCH = `
  ${CHANGES} = 0;
  new MutationObserver(() => ${CHANGES}++).observe(document, {
    subtree: true, childList: true, attributes: true, characterData: true,
  });`;

export interface TabState {
  readonly state: 'loading' | 'interactive' | 'complete';
  /** Grows whenever the DOM changes. */
  readonly changes: number;
  readonly matches: boolean;
}

/** Playwright hands on an error without its name, so that is looked at in the tab. */
export const isSelector = (css: string): string => `(() => {
  try { return document.querySelector(${JSON.stringify(css)}), true; }
  catch (error) { return error.name !== 'SyntaxError'; }
})()`;

/** Gives a `TabState`. */
export const look = (selector: string | undefined): string => `({
  state: document.readyState,
  changes: ${CHANGES},
  matches: ${selector === undefined ? 'false' : `!!document.querySelector(${JSON.stringify(selector)})`},
})`;

/** Gives the DOM as markup that says it is UTF-8, or null if that is longer than `maxLength`. */
export const serialise = (url: string, maxLength: number): string => `(() => {
  const prepend = (name, attribute, value) => {
    const element = document.createElement(name);
    element.setAttribute(attribute, value);
    document.head?.prepend(element);
  };
  // A router may have changed the address, and relative links go by the new one.
  if (location.href.split('#')[0] !== ${JSON.stringify(url)} && !document.querySelector('base[href]')) {
    prepend('base', 'href', location.pathname + location.search);
  }
  for (const meta of document.querySelectorAll('meta[charset], meta[http-equiv="content-type" i]')) {
    meta.remove();
  }
  prepend('meta', 'charset', 'utf-8');

  const rootsIn = (node) => [...node.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
    shadowRoot ? [shadowRoot, ...rootsIn(shadowRoot)] : []);
  // Rules that scripts added through the CSSOM, as CSS-in-JS libraries do, are in no element's text.
  const cssOf = (sheet, keep = () => true) =>
    [...sheet.cssRules].filter(keep).map((rule) => rule.cssText).join('\\n').replace(/<\\/(?=style)/gi, '<\\\\/');
  for (const root of [document, ...rootsIn(document)]) {
    for (const style of root.querySelectorAll('style')) {
      if (!style.sheet) continue;
      const written = new CSSStyleSheet();
      written.replaceSync(style.textContent);
      const isChanged = cssOf(written) !== cssOf(style.sheet, (rule) => !(rule instanceof CSSImportRule));
      if (isChanged) style.textContent = cssOf(style.sheet);
    }
    for (const sheet of root.adoptedStyleSheets) {
      const style = Object.assign(document.createElement('style'), { textContent: cssOf(sheet) });
      (root === document ? document.body : root)?.append(style);
    }
  }
  // An app that routes by the fragment links to its own headings as "#/page?id=heading", which is no other page.
  const [route] = (location.hash || '#/').split('?');
  for (const link of document.querySelectorAll('a[href^="#"][href*="?"]')) {
    const [path, query] = link.getAttribute('href').split('?');
    const [id, ...others] = new URLSearchParams(query).values();
    if (path === route && others.length === 0 && document.getElementById(id)?.matches('h1, h2, h3, h4, h5, h6'))
      link.setAttribute('href', '#' + encodeURIComponent(id));
  }
  // What scripts have put into a form is in no attribute.
  for (const field of document.querySelectorAll('input, textarea, option')) {
    if (field.localName === 'option') field.defaultSelected = field.selected;
    else if (/^(checkbox|radio)$/.test(field.type)) field.defaultChecked = field.checked;
    else if (!/^(password|file)$/.test(field.type) && field.value !== field.defaultValue) field.defaultValue = field.value;
  }
  const html = (root) => {
    const shadowRoots = rootsIn(root);
    if (shadowRoots.length === 0 || !root.getHTML) return root.outerHTML;
    return root.cloneNode().outerHTML.replace(/<\\/html>$/, (end) => root.getHTML({ shadowRoots }) + end);
  };
  const xml = new XMLSerializer();
  const markup = document.contentType === 'text/html'
    ? (document.doctype ? xml.serializeToString(document.doctype) : '') +
      (document.documentElement ? html(document.documentElement) : '')
    : xml.serializeToString(document).replace(/^<\\?xml [^>]*>/, '');
  return markup.length > ${maxLength} ? null : markup;
})()`;
