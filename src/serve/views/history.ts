import { count, plural } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import { noticesOf } from '../../watch/notices.js';
import { visitsOf, type Visit } from '../catalog/details.js';
import { changeCard } from './changes.js';
import { pageOf } from './paging.js';
import { badge, clock, note } from './parts.js';
import type { Tab } from './view.js';

const EVENTS_A_PAGE = 10;

const failureCard = ({ at, failure, error }: Visit): Markup =>
  markup`<section class="card event"><h2>${badge('error', failure ?? '')} ${clock(at)}</h2>
    <p class="soft">The visit failed${error && `: ${error}`}. What was known before is kept.</p></section>`;

export const history: Tab = ({ catalog }, { id, at }, url) => {
  const visits = visitsOf(catalog, id);
  if (at < 0) return { body: note('It has never been fetched.') };
  if (visits.length === 0)
    return { body: note(markup`Not visited again yet. <code>rxcrawl recrawl</code> does that.`) };
  const changes = [...noticesOf(catalog, 'pages', { urlId: id, allPages: true })];
  const failures = visits.filter(({ failure }) => failure !== null);
  const events = [...changes, ...failures].sort((a, b) => b.at - a.at);
  const [shown, pager] = pageOf(url, events, EVENTS_A_PAGE);
  const failed = failures.length > 0 ? `, of which ${count(failures.length)} failed` : '';
  return {
    body: [
      note(`${plural(changes.length, 'change')} in ${plural(visits.length, 'visit')}${failed}.`),
      shown.map((event) => ('change' in event ? changeCard(event) : failureCard(event))),
      pager,
    ],
  };
};
