import { count } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import type { Rate } from '../catalog/overview.js';
import { clock } from './parts.js';
import { href } from './view.js';

// Sizes are SVG attributes, since the content security policy allows no inline style.

export interface Bar {
  readonly label: string;
  readonly value: number;
  readonly tone?: string;
  /** Leads to the rows that the bar counts. */
  readonly link: string;
}

/** The chart has room for at least this many, so that a crawl of one second does not fill it with one column. */
const MIN_COLUMNS = 20;

export function barChart(bars: readonly Bar[]): Markup {
  const top = Math.max(...bars.map(({ value }) => value));
  return markup`<div class="bars">${bars.map(
    ({ label, value, tone, link }) => markup`<a class="${tone}" data-row href="${link}">
      <span>${label}</span>
      <svg aria-hidden="true"><rect height="100%" rx="3" width="${Math.max(1, (100 * value) / top).toFixed(1)}%"/></svg>
      <b>${count(value)}</b>
    </a>`,
  )}</div>`;
}

const perSecond = (value: number): string =>
  `${value < 10 ? Number(value.toFixed(2)) : count(Math.round(value))} a second`;

export function rateChart({ start, step, values }: Rate): Markup {
  const top = Math.max(...values);
  const slots = Math.max(values.length, MIN_COLUMNS);
  const width = 100 / slots;
  const moment = (steps: number): number => (start + steps * step) * 1000;
  const time = (steps: number): string => clock(moment(steps));
  const columns = values.map((value, at) => {
    const height = (100 * value) / top;
    const rows = href('/urls', { at: `${moment(at)}-${moment(at + 1) - 1}`, sort: 'at' });
    return (
      value > 0 &&
      markup`<a href="${rows}" tabindex="-1"><title>${time(at)}: ${perSecond(value)}</title><rect x="${(at + 0.08) * width}%" width="${0.84 * width}%" y="${100 - height}%" height="${height}%" rx="2"/></a>`
    );
  });
  return markup`<p class="axis">${perSecond(top)}</p>
    <svg class="rate" role="group" aria-label="URLs fetched over time, at most ${perSecond(top)}">${columns}</svg>
    <p class="axis"><span>${time(0)}</span><span>${time(slots)}</span></p>`;
}
