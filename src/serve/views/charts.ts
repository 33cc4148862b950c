import type { Rate } from '../catalog/overview.js';
import { count } from '../../text/format/figures.js';
import { clock } from './parts.js';
import { markup, type Markup } from '../../text/format/markup.js';

// Sizes are SVG attributes, since the content security policy allows no inline style.

export interface Bar {
  readonly label: string;
  readonly value: number;
  readonly tone?: string;
  readonly link?: string;
}

const MOST_BARS = 12;
/** So that a crawl of one second is not one wall of colour. */
const LEAST_COLUMNS = 20;

/** Bars past the most that fit are added up in one. */
export function barChart(all: readonly Bar[]): Markup {
  const rest = all.length > MOST_BARS ? all.slice(MOST_BARS - 1) : [];
  const bars = all.slice(0, all.length - rest.length);
  if (rest.length > 0) {
    const value = rest.reduce((sum, bar) => sum + bar.value, 0);
    bars.push({ label: `${count(rest.length)} more`, value, tone: 'skipped' });
  }
  const top = Math.max(...bars.map(({ value }) => value));
  return markup`<ul class="bars">${bars.map(
    ({ label, value, tone, link }) => markup`<li class="${tone}">
      ${link ? markup`<a data-row href="${link}">${label}</a>` : markup`<span>${label}</span>`}
      <svg aria-hidden="true"><rect height="100%" rx="3" width="${Math.max(1, (100 * value) / top).toFixed(1)}%"/></svg>
      <b>${count(value)}</b>
    </li>`,
  )}</ul>`;
}

const perSecond = (value: number): string =>
  `${value < 10 ? Number(value.toFixed(2)) : count(Math.round(value))} a second`;

export function rateChart({ start, step, values }: Rate): Markup {
  const top = Math.max(...values);
  const slots = Math.max(values.length, LEAST_COLUMNS);
  const width = 100 / slots;
  const time = (steps: number): string => clock((start + steps * step) * 1000);
  const columns = values.map((value, at) => {
    const height = (100 * value) / top;
    return markup`<rect x="${(at + 0.08) * width}%" width="${0.84 * width}%" y="${100 - height}%" height="${height}%" rx="2"><title>${time(at)}: ${perSecond(value)}</title></rect>`;
  });
  return markup`<p class="axis">${perSecond(top)}</p>
    <svg class="rate" role="img" aria-label="URLs fetched over time, at most ${perSecond(top)}">${columns}</svg>
    <p class="axis"><span>${time(0)}</span><span>${time(slots)}</span></p>`;
}
