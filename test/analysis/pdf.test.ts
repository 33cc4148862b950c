import { lastValueFrom, of, pipe, tap, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { pdfContent } from '../../src/text/pdf-content.js';
import { rxcrawl } from '../support/cli.js';
import { pdf } from '../support/pdf.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Route } from '../support/server.js';

const served = (bytes: Buffer) => file('application/pdf', bytes);

const guide = (minutes: string, trailer?: string) =>
  served(
    pdf(
      [
        [
          [20, 700, 'Tea guide'],
          [10, 660, 'Mind the temper-'],
          [10, 648, 'ature of well-'],
          [10, 636, 'made tea.'],
        ],
        [[10, 700, `Steep for ${minutes} minutes at that temperature.`]],
      ],
      trailer,
    ),
  );

test('a PDF joins search, exports and changes, and one with no text to read gets a problem', async () => {
  const key = `<${'ab'.repeat(32)}>`;
  const pages: Record<string, Route> = {
    '/': links('guide', 'scan', 'locked', 'broken'),
    '/guide': guide('two'),
    '/scan': served(pdf([[]])),
    '/locked': guide(
      'two',
      `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`,
    ),
    '/broken': served(Buffer.from('%PDF-1.4 and no more')),
  };
  const { origin } = await serve(pages);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  expect((await run('get', `${origin}/guide`, '--as', 'text')).stdout).toContain('Steep for two');
  await run('crawl', origin);
  expect((await run('export')).lines().slice(1)).toMatchObject([
    {
      title: 'Tea guide',
      text: 'Tea guide\nMind the temperature of well-made tea.\n\fSteep for two minutes at that temperature.',
      problem: null,
    },
    { problem: expect.stringContaining('scan') },
    { problem: expect.stringContaining('password') },
    { problem: expect.stringContaining('broken') },
  ]);
  expect((await run('search', 'steep', '--format', 'jsonl')).lines()).toMatchObject([
    { section: { heading: 'Page 2', url: `${origin}/guide#page=2` } },
  ]);

  pages['/guide'] = guide('two', '/Info << /Producer (another) >>');
  await run('recrawl', '--all');
  expect((await run('changes')).stdout).toBe('');
  pages['/guide'] = guide('five');
  await run('recrawl', '--all');
  expect((await run('changes')).stdout).toMatch(/-\s*Steep for two.*\+\s*Steep for five/s);
});

test('a library crawl keeps fetching while a 2,000-page PDF is read', async () => {
  // The built library, since a worker cannot run TypeScript.
  const built = new URL('../../dist/index.js', import.meta.url).href;
  const { crawl, extractLinks, extractText, fetchPage } = await import(built);
  const book = pdf(Array.from({ length: 2000 }, (_, at) => [[10, 700, `Leaf ${at + 1}`]]));
  // The other page leads on only once the PDF is about to be read.
  let beginReading!: () => void;
  const reading = new Promise<void>((resolve) => (beginReading = resolve));
  const { origin } = await serve({
    '/': links('book', 'held'),
    '/book': served(book),
    '/held': (...exchange) => void reading.then(() => reply(200, links('next'))(...exchange)),
    '/next': '<p>More',
  });
  const pipeline = pipe(
    fetchPage(),
    tap(({ url }) => url.endsWith('book') && beginReading()),
    extractText(),
    extractLinks(),
  );
  const events = await lastValueFrom(of(origin).pipe(crawl(pipeline), toArray()));

  expect(events.map(({ url }) => new URL(url).pathname)).toEqual(['/', '/held', '/next', '/book']);
  expect(events[3].result.mainText).toMatch(/^Leaf 1\n.*Leaf 2000$/s);
});

const contentOf = (lines: string[]) => {
  const runs = lines.map((text, at) => ({
    text,
    size: 10,
    y: -12 * at,
    right: 5 * text.length,
    endsLine: true,
  }));
  return pdfContent({ title: '', subject: '', language: '', pages: [runs] });
};

test('joins wrapped lines, and keeps those that ended with room to spare', () => {
  const { text, blocks } = contentOf([
    'These commands list and remove the files of',
    'a folder:',
    'ls lists',
    '# rm removes',
  ]);
  expect(text).toBe(
    'These commands list and remove the files of a folder:\nls lists\n# rm removes',
  );
  expect(blocks[0].markdown).toContain('folder:  \nls lists  \n\\# rm');
});

test('mends a broken word that a long document has only once', () => {
  const words = Array.from({ length: 600 }, (_, at) =>
    `${at}`.replace(/./g, (digit) => 'abcdefghij'[digit]),
  );
  const { text } = contentOf([
    `${words.join(' ')} well`,
    '• a manip-',
    'ulation of well-',
    'made tea',
  ]);
  expect(text).toContain('a manipulation of well-made tea');
});

test('a PDF is read with a Chinese font that is not embedded, and whatever it is sent as', async () => {
  const font = `/Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<<
    /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
    /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>
    /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>]`;
  const bytes = pdf([[[12, 700, '\\116\\055\\145\\207']]], '', font);
  const { origin } = await serve({
    '/paper': file('application/octet-stream', bytes),
    '/data': file('application/octet-stream', 'Not a %PDF-1.4'),
  });
  expect((await rxcrawl(['get', `${origin}/paper`, '--as=text'])).stdout).toBe('中文\n');
  expect((await rxcrawl(['get', `${origin}/data`, '--as=text'])).stderr).toContain('octet-stream');
});
