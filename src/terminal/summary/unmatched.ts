import { fetchedPages, holdsPages } from '../../scrape/fetched-pages.js';
import type { Database } from '../../store/database.js';
import { readSavedText, savedMarkup, savedPagesOf } from '../../store/saved-pages.js';
import type { Share } from '../../store/site-groups.js';
import { loadDom } from '../../text/html/dom.js';
import { isHtml } from '../../web/http/content-type.js';
import type { CommandPipeline } from '../crawl-pipeline.js';

// A selector or a pattern is judged by the whole crawl, so that every run on it comes to the same verdict.

/** The flags, as typed, that have matched nowhere in a folder's crawl and leave it without a result. */
export function unmatchedInFolder(
  dir: string,
  db: Database,
  share: Share,
  pipeline: CommandPipeline,
): string[] {
  const { scraper, keep } = pipeline;
  if (!holdsPages(db, share)) return [];
  for (const { records = [] } of scraper ? fetchedPages(db, share, keep) : []) {
    if (scraper?.recall(records)) break;
  }
  return [...unmatchedOf(pipeline, holdsPages(db, share, keep)), ...unmatchedContent(dir, db)];
}

/** The same for `--keep`, `--each` and `--select`, once the scraper has seen the crawl's records. */
export const unmatchedOf = ({ scraper, keep }: CommandPipeline, hasKept: boolean): string[] =>
  keep.length > 0 && !hasKept
    ? keep.map(({ source }) => `--keep '${source}'`)
    : (scraper?.futileFlags ?? []);

function unmatchedContent(dir: string, db: Database): string[] {
  const saved = savedPagesOf(dir, db, 'main');
  const { content } = saved.selectors;
  if (!content) return [];
  let wasTried = false;
  for (const page of savedMarkup(db)) {
    try {
      if (!isHtml(page.mediaType)) continue;
      if (loadDom(readSavedText(saved, page)).root().find(content).length > 0) return [];
      wasTried = true;
    } catch {
      // A page that cannot be read says nothing of the selector.
    }
  }
  return wasTried ? [`--content "${content}"`] : [];
}
