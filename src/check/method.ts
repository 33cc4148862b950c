import type { Lease, Rules } from '../frontier/frontier.js';

const STATIC_FILE =
  /^[^?]*\.(png|jpe?g|gif|svg|webp|avif|ico|m?js|json|txt|pdf|epub|zip|[tx]?gz|xz|bz2|7z|tar|jar|exe|msi|dmg|deb|rpm|iso|mp[34]|webm|og[gv]|wav|mov|woff2?|[ot]tf|docx?|xlsx?|pptx?|csv)(\?|$)/i;

/** A link check starts with HEAD where the body is unlikely to be needed. */
export function firstMethod(url: string, mode: Lease['mode'], { checks }: Rules): Lease['method'] {
  if (!checks || mode === 'robots' || mode === 'sitemap') return 'GET';
  if (mode === 'page') return STATIC_FILE.test(url) ? 'HEAD' : 'GET';
  return mode === 'asset' && /^[^?]*\.css(\?|$)/i.test(url) ? 'GET' : 'HEAD';
}
