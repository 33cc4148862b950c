// Live updates and keys. Every page works without this script.
const one = (selector, root = document) => root.querySelector(selector);

/** Changes only what differs, so that focus, selection and tooltips outlast an update. */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, at) => (olds[at] ? update(olds[at], child) : old.append(child)));
  for (const child of olds.slice(freshes.length)) child.remove();
}

let shownVersion = one('#pulse').dataset.version;

async function refresh() {
  try {
    const response = await fetch(one('main[data-live]') ? location.href : '/pulse');
    const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
    if (!one('#pulse', fresh)) throw new Error('not a page');
    for (const part of ['#pulse', 'main'])
      if (one(part, fresh)) update(one(part), one(part, fresh));
    // A list does not move while it is read, so newer rows are only offered.
    const { version } = one('#pulse').dataset;
    if (one('main', fresh)) shownVersion = version;
    one('#newer').hidden = version === shownVersion || one('main :is(article, pre.card)') !== null;
  } catch {
    Object.assign(one('#pulse'), {
      className: 'error',
      textContent: 'No answer from rxcrawl serve',
    });
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, 1000);
}
setTimeout(poll, 400);

one('#newer button').addEventListener('click', () => location.reload());

// After Back, a form would show what was typed into it later, and not what its list is filtered by.
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.reset();
});

// A match or a footnote may lie far down its section, or far along a table or a line of code.
addEventListener('load', () => {
  const isFresh = performance.getEntriesByType('navigation')[0]?.type === 'navigate';
  const spot = isFresh && one('#spot');
  if (!spot) return;
  const isNear = spot.getBoundingClientRect().bottom < innerHeight * 0.75;
  spot.scrollIntoView({ block: isNear ? 'nearest' : 'center', inline: 'center' });
});

function moveRow(by) {
  const rows = [...document.querySelectorAll('[data-row]')];
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : at + by]?.focus();
}

const MOVES = {
  j: () => moveRow(1),
  k: () => moveRow(-1),
  '[': () => one('.tabs [aria-current=page]')?.previousElementSibling?.click(),
  ']': () => one('.tabs [aria-current=page]')?.nextElementSibling?.click(),
};

addEventListener('keydown', (event) => {
  const { key, target } = event;
  const isTyping = target.matches('input, select');
  if (isTyping && key === 'Escape') target.blur();
  // On many keyboards a bracket needs AltGr.
  const isChord = (event.ctrlKey || event.altKey) && !event.getModifierState('AltGraph');
  if (isTyping || isChord || event.metaKey) return;
  const control = one('[data-key="' + CSS.escape(key) + '"]');
  if (!control && !MOVES[key]) return;
  event.preventDefault();
  if (!control) return MOVES[key]();
  control.focus();
  if (control.select) control.select();
  else control.click();
});
