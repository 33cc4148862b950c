// The HTML report's table. It draws one page of rows at a time, so that a long report stays quick,
// and puts what pages said into text nodes only.
'use strict';
const PAGE = 100;
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const figure = (value) => value.toLocaleString('en');

const rows = JSON.parse(one('#rows').textContent);
for (const row of rows) row.places = row.pages ?? row.referrers.length;
const { noun } = one('table').dataset;
// The view is kept in the browser's history, so that Back returns to it.
const view = { severity: 'all', text: '', key: 'rank', direction: 1, start: 0, ...history.state };
let sorted = rows;
let matching = rows;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function address(url) {
  if (!/^https?:\/\//i.test(url)) return url;
  return Object.assign(element('a', '', url), { href: url });
}

function size(bytes) {
  if (bytes === null) return '';
  if (bytes < 1024) return bytes + ' B';
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return (bytes / 1024 ** power).toFixed(1) + ' ' + ['KB', 'MB', 'GB'][power - 1];
}

const note = (text) => element('div', 'note', text);

const place = ([url, line, text]) =>
  element(
    'div',
    'place',
    address(url),
    line ? note('line ' + line + (text && ': “' + text + '”')) : '',
  );

/** The first place is in view until the list is opened. */
function referrers(row) {
  if (row.places === 0) return [note(noun === 'link' ? 'seed or sitemap entry' : '')];
  const first = place(row.referrers[0]);
  return row.places === 1
    ? [first]
    : [placeList(row), Object.assign(first, { className: 'first' })];
}

function placeList(row) {
  if (row.pages)
    return element(
      'details',
      '',
      element('summary', '', figure(row.pages) + ' pages'),
      ...row.referrers.map(place),
      note(row.rest),
    );
  const list = element('div');
  const more = element('button', '', 'Show more');
  const details = element(
    'details',
    '',
    element('summary', '', figure(row.places) + (noun === 'link' ? ' places' : ' listed')),
    list,
    more,
  );
  const extend = () => {
    const shown = list.childElementCount;
    list.append(...row.referrers.slice(shown, shown + Math.max(PAGE, shown)).map(place));
    more.hidden = list.childElementCount === row.places;
    return list.children[shown];
  };
  details.addEventListener('toggle', extend, { once: true });
  more.addEventListener('click', () => Object.assign(extend(), { tabIndex: -1 }).focus());
  return details;
}

const CELLS = {
  rank: (row) => [element('span', 'badge ' + row.severity, row.severity)],
  status: (row) => [row.status ?? ''],
  url: (row) => [address(row.url), ...[row.finding, ...(row.hops ?? [])].filter(Boolean).map(note)],
  type: (row) => [row.type ?? '', note(row.modified ?? '')],
  size: (row) => [size(row.size)],
  places: referrers,
};
const columns = all('th button');

function tableRow(row) {
  const cells = columns.map(({ value: key, textContent: heading }) => {
    const cell = element('td', key, ...CELLS[key](row));
    // A card on a phone has no headings above it.
    if (key === 'places' ? row.places > 0 : key === 'status' && row.status !== null)
      cell.dataset.label = heading;
    return cell;
  });
  return element('tr', '', ...cells);
}

function draw(start) {
  view.start = start;
  history.replaceState(view, '');
  const end = Math.min(start + PAGE, matching.length);
  one('tbody').replaceChildren(...matching.slice(start, end).map(tableRow));
  one('#range').textContent =
    end === 0
      ? 'No ' + noun + 's match'
      : figure(start + 1) + '–' + figure(end) + ' of ' + figure(matching.length);
  // A button that is really disabled would drop the keyboard's focus.
  one('#previous').setAttribute('aria-disabled', start === 0);
  one('#next').setAttribute('aria-disabled', end === matching.length);
}

function wordsOf(row) {
  const places = row.referrers.map(([url, , text = '']) => url + ' ' + text);
  return [
    row.severity,
    row.bar,
    row.status,
    row.url,
    row.finding,
    row.type,
    ...(row.hops ?? []),
    ...places,
  ]
    .join(' ')
    .toLowerCase();
}

// A word of the chart finds the rows that its bar counts, and not those that only mention it.
const bars = new Set(all('#chart span').map((label) => label.textContent));
const has = (row, word) =>
  bars.has(word) ? row.bar.split(' ').includes(word) : (row.words ??= wordsOf(row)).includes(word);

function filter(start = 0) {
  for (const button of all('#verdicts button'))
    button.setAttribute('aria-pressed', button.value === view.severity);
  const words = view.text.toLowerCase().split(/\s+/).filter(Boolean);
  matching = sorted.filter(
    (row) =>
      (view.severity === 'all' || row.severity === view.severity) &&
      words.every((word) => has(row, word)),
  );
  draw(start < matching.length ? start : 0);
}

function sort(start) {
  const { key, direction } = view;
  sorted = [...rows].sort(({ [key]: a }, { [key]: b }) =>
    a === null || b === null ? (a === null) - (b === null) : direction * ((a > b) - (a < b)),
  );
  for (const button of all('th button')) {
    const order = direction > 0 ? 'ascending' : 'descending';
    button.parentNode.setAttribute('aria-sort', button.value === key ? order : 'none');
  }
  filter(start);
}

for (const button of all('th button')) {
  button.addEventListener('click', () => {
    view.direction = view.key === button.value ? -view.direction : 1;
    view.key = button.value;
    sort();
  });
}
for (const button of all('#verdicts button')) {
  button.addEventListener('click', () => {
    view.severity = button.value;
    filter();
  });
}
for (const [selector, step] of [
  ['#previous', -PAGE],
  ['#next', PAGE],
]) {
  one(selector).addEventListener('click', () => {
    const start = view.start + step;
    if (start < 0 || start >= matching.length) return;
    draw(start);
    one('#filters').scrollIntoView();
  });
}
one('#search').addEventListener('input', ({ target }) => {
  view.text = target.value;
  filter();
});
one('#search').value = view.text;
one('#no-script').remove();
sort(view.start);
