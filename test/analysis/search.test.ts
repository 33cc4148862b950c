import fc from 'fast-check';
import { crawl, extractLinks, extractText, fetchPage, indexPage, searchIndex } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { from, lastValueFrom, pipe } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';

/** Indexes pages, by path, and returns a function from a query to the paths that it finds. */
async function indexed(pages: Record<string, string | FakePage>, selectors = {}) {
  const index = searchIndex();
  onTestFinished(() => index.close());
  const web = Object.entries(pages).map(([path, page]): [string, FakePage] => [
    `https://a.test/${path}`,
    typeof page === 'string' ? { body: page } : page,
  ]);
  const pipeline = pipe(fetchPage(), extractText(selectors), indexPage(index), extractLinks());
  const http = fakeWeb(Object.fromEntries(web));
  await lastValueFrom(from(web.map(([url]) => url)).pipe(crawl(pipeline, { http })));
  const find = (query: string) =>
    index
      .search(query, { limit: 1000, exact: true })
      .map(({ url }) => url.replace('https://a.test/', ''));
  return Object.assign(find, { index });
}

test('finds the sections of a page that was read with selectors', async () => {
  const page = '<main><h1>Teas</h1><p class=ad>Buy now<h2 id=green>Green</h2><p>Sencha</main>';
  const { index } = await indexed({ page }, { drop: '.ad' });
  expect(JSON.stringify(index.search('sencha'))).toContain('green');
});

const TEAS = {
  green: '<title>Sencha</title><p>Green tea is brewed cool. Visit our café.',
  black: '<title>Assam</title><p>Black tea, never green, takes milk and strong brewing.',
  code: '<title>Code</title><p>We write C++ and C# AND some os.path.join calls.',
  plain: '<title>Plain</title><p>Vitamin C is no language.',
};

test.each([
  ['tea', ['black', 'green']],
  ['green tea', ['black', 'green']],
  ['"green tea"', ['green']],
  ['“green tea”', ['green']],
  ['tea -milk', ['green']],
  ['tea -"black tea"', ['green']],
  ['brews', ['black', 'green']],
  ['vita*', ['plain']],
  ['milk OR vitamin', ['black', 'plain']],
  ['milk AND tea', ['black']],
  ['CAFE', ['green']],
  ['c++', ['code']],
  ['c#', ['code']],
  ['c', ['plain']],
  ['os.path.join', ['code']],
  ['AND', ['black', 'code']],
  ['"milk', ['black']],
  ['"', []],
  ['-tea', []],
  ['title:tea NEAR(', []],
])('%s finds %j', async (query, paths) => {
  expect((await indexed(TEAS))(query).sort()).toEqual(paths);
});

test('anything typed is a query, and highlights lie within the snippet', async () => {
  const { index } = await indexed({ ...TEAS, zh: '<p>绿茶，红茶 😀 tea' });
  const unit = fc.oneof(
    fc.constantFrom(...'"\'*-+#^:(){}\\ ，·茶\0'.split(''), 'OR', 'AND', 'NOT', 'tea ', 'c++'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (query) => {
      for (const { snippet, highlights } of index.search(query)) {
        for (const [start, end] of highlights) expect(snippet.slice(start, end)).not.toBe('');
      }
    }),
    { numRuns: 1000 },
  );
});

test('every Chinese word of one to four characters is found exactly where it stands', async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'内核系统文件，'.split('')),
    minLength: 30,
    maxLength: 40,
  });
  const texts = fc.sample(text, 20);
  const find = await indexed(Object.fromEntries(texts.map((body, at) => [at, `<p>${body}`])));
  const word = fc.string({
    unit: fc.constantFrom(...'内核系统文件'.split('')),
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(word, (query) => {
      const expected = texts.flatMap((body, at) => (body.includes(query) ? String(at) : []));
      expect(find(`"${query}"`).sort()).toEqual(expected.sort());
    }),
  );
});

test('Chinese words typed without a space are found apart when they are nowhere together', async () => {
  const find = await indexed({ a: '<p>网络接口需要手动配置。', b: '<p>如何泡茶' });
  expect(find('如何配置网络')).toEqual(['a']);
  expect(find('"配置网络"')).toEqual([]);
});

test('a match in the title outranks many in the text', async () => {
  const others = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, `<p>page ${name}`]));
  const find = await indexed({
    ...others,
    text: `<title>Notes</title><p>${'kettle '.repeat(5)}`,
    title: `<title>Kettle</title><p>${'Water boils in it. '.repeat(100)}`,
  });
  expect(find('kettle')).toEqual(['title', 'text']);
});

test('the snippet is the passage with most of the words, highlighted', async () => {
  const filler = 'Nothing to see in this sentence. '.repeat(30);
  const { index } = await indexed({
    a: `<p>Oolong. ${filler} Roasting\n deepens an oolong. ${filler}`,
  });
  const [{ snippet, highlights }] = index.search('roasted oolong');
  expect(highlights.map(([start, end]) => snippet.slice(start, end))).toEqual([
    'Roasting',
    'oolong',
  ]);
  expect(snippet).toMatch(/^….{150,260}…$/);
});

test('the snippet is at what the index matched, whatever its ending', async () => {
  const { index } = await indexed({ a: `<p>${'Nothing to see. '.repeat(30)} We infer types.` });
  const [{ snippet, highlights }] = index.search('inference');
  expect(highlights.map((span) => snippet.slice(...span))).toEqual(['infer']);
});

test('duplicates give one hit, and noindex pages none', async () => {
  const text = `<p>${Array.from({ length: 200 }, (_, at) => `word${at}`).join(' ')} kettle`;
  const { index } = await indexed({
    a: text,
    b: `${text} again`,
    meta: '<meta name="robots" content="noindex"><p>A hidden kettle',
    header: { body: '<p>Another hidden kettle', headers: { 'X-Robots-Tag': 'noindex' } },
  });
  expect(index.search('kettle')).toMatchObject([{ duplicates: 1 }]);
});

test('a sentence finds the page about its subject above a long one that has every word', async () => {
  const notes = ['How can I help', 'Make a wish', 'A temporary fix', 'The directory of members'];
  const filler = '<p>Other matters were discussed at some length that year.'.repeat(20);
  const { index } = await indexed({
    ...TEAS,
    history: `<title>History</title>${notes.map((note, at) => `<h2>Year ${at}</h2><p>${note}.${filler}`).join('')}`,
    scratch:
      '<title>Scratch space</title><h2>Files</h2><p>Opens a temporary file.<h2 id=dir>Folders</h2><p>Creates a temporary directory.',
  });
  const found = (query: string, exact = false) =>
    index.search(query, { exact }).map(({ url, near }) => [url.slice(15), near]);

  for (const query of ['how can I make a temporary directory', 'make a temporary directory']) {
    expect(found(query)).toEqual([
      ['scratch', true],
      ['history', undefined],
    ]);
    expect(index.search(query)[0].section.url).toBe('https://a.test/scratch#dir');
    expect(found(query, true)).toEqual([['history', undefined]]);
    expect(found(`${query} -creates`)).toEqual([['history', undefined]]);
  }
  expect(found('where is the "temporary fix" directory')).toEqual([['history', true]]);
});
