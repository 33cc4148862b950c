import { isBeingWritten } from '../../store/folder.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import { shareDone } from '../catalog/cataloguer.js';
import { hasWorkLeft, totalsOf } from '../catalog/overview.js';
import type { Sources } from './view.js';

const TONES = { Crawling: 'queued busy', Stopped: 'redirect', Finished: 'ok' };

function stateOf({ dir, catalog }: Sources): keyof typeof TONES {
  if (isBeingWritten(dir)) return 'Crawling';
  return hasWorkLeft(catalog) ? 'Stopped' : 'Finished';
}

/** The line in the header that says what is going on. */
export function pulse(sources: Sources | undefined): Markup {
  if (!sources) return markup`<p id="pulse" class="skipped">Waiting</p>`;
  const { catalog, background } = sources;
  const state = stateOf(sources);
  const { fetched, queued } = totalsOf(catalog);
  const listed = shareDone(catalog, 'listed');
  const { pending } = background.analysis;
  const words = [
    state,
    listed < 1 ? `Reading the crawl: ${Math.floor(listed * 100)}%` : `${count(fetched)} fetched`,
    listed === 1 && queued > 0 && `${count(queued)} queued`,
    background.problem ?? (pending > 0 && `${plural(pending, 'page')} to analyse`),
  ];
  const tone = background.problem ? 'error' : TONES[state];
  return markup`<p id="pulse" class="${tone}">${words.filter(Boolean).join(' · ')}</p>`;
}
