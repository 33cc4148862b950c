import { Role } from '../../store/roles.js';
import { linkReader } from '../../web/html/page-links.js';
import { isHtml } from '../../web/http/content-type.js';
import { stripParams } from '../../web/url/url.js';
import { keyOf } from '../candidate.js';
import type { UrlStore } from './url-store.js';
import { asOffered } from '../rules/actions.js';
import type { Rules } from '../rules/rules.js';

/**
 * A migration that SQL cannot do. Early folders stored every link as a plain one, so their saved
 * pages are read once more for the links that are marked as actions.
 */
export function markStoredActions(urls: UrlStore, rules: Rules): void {
  if (urls.note('actions')) return;
  const read = linkReader({ assets: false, agent: '', routes: true });
  const [marked, plain] = [new Set<number | undefined>(), new Set<number | undefined>()];
  const { defaultEncoding, stripParam } = rules;
  for (const { id, url, file, contentType: type = '' } of urls.entries({ tried: true })) {
    const body = file && isHtml(type) && urls.store?.find?.(file);
    if (!body) continue;
    const contentType = urls.calendar.copyOf(id)?.headers['content-type'] ?? type;
    for (const link of read({ url, contentType, defaultEncoding, bytes: body.bytes() }).links) {
      const key = keyOf({ url: stripParam ? stripParams(link.url, stripParam) : link.url });
      (asOffered(link, rules).action ? marked : plain).add(urls.idOf(key));
    }
  }
  for (const id of marked) {
    const entry = id === undefined || plain.has(id) ? undefined : urls.get(id);
    if (entry && entry.roles <= Role.linked && !entry.redirects)
      urls.put({ ...entry, roles: Role.action });
  }
  urls.setNote('actions', 'marked');
}
