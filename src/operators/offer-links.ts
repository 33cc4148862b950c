import type { Link } from '../web/url/link.js';
import type { Task } from './task.js';

/** Offers links to the crawl that a page belongs to. */
export function offerLinks({ crawl }: Task, links: readonly Link[]): void {
  const { recorder, services } = crawl.context();
  if (recorder.isOver) {
    services.warn(
      'extractLinks() and follow() queue nothing after crawl(). Put them in the pipeline that crawl() is given',
    );
  }
  recorder.links = recorder.links.length > 0 ? recorder.links.concat(links) : links;
}
