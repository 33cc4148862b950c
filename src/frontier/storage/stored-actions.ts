import { Role } from '../../store/roles.js';
import { linkReader } from '../../web/html/page-links.js';
import { contentTypeOf, isHtml } from '../../web/http/content-type.js';
import { stripParams } from '../../web/url/url.js';
import { keyOf } from '../candidate.js';
import type { UrlStore } from './url-store.js';
import { asOffered } from '../rules/actions.js';
import type { Rules } from '../rules/rules.js';

/**
 * A migration that SQL cannot do. Early folders stored every link as a plain one, so their saved
 * pages are read once more for the links that are marked as actions. A page that was not saved is
 * fetched again by the next crawl, if it alone leads to URLs that are still queued.
 */
export function markStoredActions(urls: UrlStore, rules: Rules): void {
  const stage = rules.wantsPages ? 'marked' : 'marked in saved pages';
  if ([stage, 'marked'].includes(urls.note('actions') ?? '')) return;
  const read = linkReader({ assets: false, agent: '', routes: true });
  const [marked, plain] = [new Set<number | undefined>(), new Set<number | undefined>()];
  const unsaved: number[] = [];
  const { defaultEncoding, stripParam } = rules;
  for (const { id, url, contentType: type = '' } of urls.entries({ tried: true })) {
    const copy = isHtml(type) ? urls.copyOf(id) : undefined;
    if (copy && !copy.body && rules.wantsPages) unsaved.push(id);
    if (!copy?.body) continue;
    const [contentType, bytes] = [contentTypeOf(copy), copy.body.bytes()];
    for (const link of read({ url, contentType, defaultEncoding, bytes }).links) {
      const key = keyOf({ url: stripParams(link.url, stripParam) });
      (asOffered(link, rules).action ? marked : plain).add(urls.idOf(key));
    }
  }
  for (const id of unsaved) {
    const isInDoubt = (link: number): boolean =>
      link > 0 && !plain.has(link) && urls.get(link).state === 'queued';
    const doubtful = [...urls.linksOf(id)].filter(isInDoubt);
    for (const link of doubtful) marked.add(link);
    if (doubtful.length > 0) urls.put({ ...urls.get(id), todo: 'retry' });
  }
  for (const id of marked) {
    const entry = id === undefined || plain.has(id) ? undefined : urls.get(id);
    if (entry && entry.roles <= Role.linked && !entry.redirects)
      urls.put({ ...entry, roles: Role.action });
  }
  urls.setNote('actions', stage);
}
