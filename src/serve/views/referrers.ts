import { markup, type Content } from '../../text/format/markup.js';
import { entryById } from '../catalog/listing.js';
import { givenAs, targetIn } from '../catalog/referrers.js';
import { href, type Sources } from './view.js';

const GIVEN = {
  seed: 'It is a seed of the crawl.',
  listed: 'A sitemap lists it.',
  sitemap: 'It was taken for a sitemap.',
};

/** Why the crawl has a URL, other than for a link. `aliases` are as `aliasesOf` gives them. */
export function whyGiven({ catalog }: Sources, aliases: readonly number[]): string | undefined {
  const role = givenAs(catalog, aliases);
  return role && GIVEN[role];
}

/** The redirect that a page links to, if it does not link to the URL itself. */
export function via({ catalog }: Sources, page: number, aliases: readonly number[]): Content {
  const id = aliases.length > 1 ? targetIn(catalog, page, aliases) : undefined;
  if (id === undefined || id === aliases[0]) return undefined;
  return markup`<div class="soft">by way of <a href="${href('/page', { id })}">${entryById(catalog, id).url}</a></div>`;
}
