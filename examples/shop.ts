import { extractRecords, fetchAlso, fetchPage, followLinks, savePage, when } from 'rxcrawl';
import { pipe } from 'rxjs';
import { z } from 'zod';

const schema = z.object({ name: z.string().min(1), price: z.number() });

const readTea = pipe(
  fetchAlso(({ $ }) => `/prices/${$('h1').text()}`),
  extractRecords(({ $, also }) => ({ name: $('h1').text(), price: Number(also.text()) }), {
    key: 'name',
    schema,
  }),
);

export default pipe(fetchPage(), savePage(), followLinks('.tea a, .next'), when(/html$/, readTea));
