import { markup, type Markup } from '../../text/format/markup.js';
import type { Page } from '../catalog/page.js';
import { note } from './parts.js';

/** Why a URL gave no page. Undefined if it gave one. */
export function whyNoPage({ kind, outcome }: Page): string | undefined {
  switch (kind) {
    case 'queued':
      return 'It is not fetched yet';
    case 'skipped':
      return 'It was skipped, and so never fetched';
    case 'failed':
      return 'The request for it failed';
    case 'redirect':
      return 'It is a redirect';
    case 'error':
      return `It answers ${outcome}`;
    default:
      return undefined;
  }
}

export function noCopy(page: Page): Markup {
  const why = whyNoPage(page);
  return note(
    why
      ? `${why}. There is no page to show.`
      : markup`It was fetched but not saved, as with <code>--no-save</code> or <code>--keep</code>.`,
  );
}
