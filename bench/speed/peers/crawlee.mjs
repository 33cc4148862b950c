import { CheerioCrawler, Configuration, log, LogLevel } from '@crawlee/cheerio';

log.setLevel(LogLevel.OFF);
const crawler = new CheerioCrawler(
  {
    ...(!process.env.AT_DEFAULTS && { minConcurrency: 16, maxConcurrency: 16 }),
    // A body of a refused type is left unread, which keeps the process alive for 30 s.
    additionalMimeTypes: ['*/*'],
    async requestHandler({ contentType, enqueueLinks }) {
      if (contentType.type !== 'text/html') return;
      await enqueueLinks({ selector: 'a', strategy: 'same-origin' });
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run([process.argv[2]]);
