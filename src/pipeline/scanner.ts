import { of, type Observable } from 'rxjs';
import type { PageThread } from './page-thread.js';
import type { Fetch } from '../web/fetch.js';
import { linkReader, linkSourceOf, type PageLinks } from '../web/html/page-links.js';
import type { Body } from '../web/http/body.js';
import type { LinkOptions } from './page-worker.js';

type Scanned = Pick<Fetch, 'contentType' | 'headers' | 'body'>;

/** Finds the links of one crawl's pages: on the second thread, where there is one. */
export class Scanner {
  private readonly read: ReturnType<typeof linkReader>;
  private readonly begun = new WeakMap<Body, Observable<PageLinks>>();
  private isUsed = false;

  constructor(
    private readonly options: LinkOptions,
    private readonly defaultEncoding: string,
    private readonly thread: PageThread | undefined,
  ) {
    this.read = linkReader(options);
  }

  /** Starts on a page before any stage asks for its links, once the pipeline has shown that it will. */
  begin(url: string, page: Scanned): void {
    const scan =
      this.isUsed &&
      this.thread?.scan(page.body, linkSourceOf(url, page, this.defaultEncoding), this.options);
    if (scan) this.begun.set(page.body, scan);
  }

  scan(url: string, page: Scanned): Observable<PageLinks> {
    this.isUsed = true;
    return this.begun.get(page.body) ?? of(this.scanNow(url, page));
  }

  scanNow(url: string, page: Scanned): PageLinks {
    return this.read({
      bytes: page.body.bytes(),
      ...linkSourceOf(url, page, this.defaultEncoding),
    });
  }
}
