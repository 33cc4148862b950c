// Reads the pages behind a login form, and logs in again whenever the session ends.
// PASSWORD=… npx tsx examples/form-login.ts URL USER
import { extractLinks, fetchPage, iterate } from 'rxcrawl';
import { map, pipe } from 'rxjs';

const [url = '', username = ''] = process.argv.slice(2);

const titles = pipe(
  fetchPage(),
  extractLinks(),
  map((page) => page.$('title').text()),
);
const login = {
  url: new URL('/login', url).href,
  // Hidden fields, such as a CSRF token, are taken from the form.
  fields: { username, password: process.env.PASSWORD ?? '' },
};

for await (const event of iterate(url, titles, { login })) {
  if (event.type === 'fetched') console.log(event.result);
}
