import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chunksOfPage } from '../../src/text/corpus/chunks.js';
import { blocksOfMarkdown } from '../../src/text/corpus/plain-blocks.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Route } from '../support/server.js';

async function crawled(pages: Record<string, Route>) {
  const site = await serve(pages);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  await run('crawl', site.origin);
  return { site, cwd, run };
}

const page = (title: string, text: string) =>
  `<title>${title}</title><main><h1 id=top>${title}</h1><p>${text}</p></main>`;

test('a Markdown folder stays in step, and --since gives what changed', async () => {
  const pages: Record<string, Route> = {
    '/': links('same.html', 'edited.html', 'gone'),
    '/same.html': page('Same', 'Stays as it is.'),
    '/edited.html': page('Edited', 'Before the edit.'),
    '/gone': page('Gone', 'Will be removed.'),
  };
  const { cwd, run, site } = await crawled(pages);
  const exportFolder = () => run('export', '--format', 'markdown', '--to', 'notes');
  await exportFolder();
  const folder = join(cwd, 'notes', readdirSync(join(cwd, 'notes'))[0]);
  copyFileSync(join(folder, 'gone~.md'), join(folder, 'my-copy.md'));
  const { mtimeMs } = statSync(join(folder, 'same.md'));

  const since = new Date().toISOString();
  pages['/edited.html'] = page('Edited', 'After the edit.');
  delete pages['/gone'];
  await run('recrawl', '--all');
  expect((await exportFolder()).stderr).toContain('Wrote 1 page to notes, 2 unchanged, 1 removed');
  expect(readdirSync(folder).toSorted()).toEqual([
    'edited.md',
    'index.md',
    'my-copy.md',
    'same.md',
  ]);
  expect(statSync(join(folder, 'same.md')).mtimeMs).toBe(mtimeMs);
  expect((await run('export', '--format', 'chunks', '--since', since)).lines()).toMatchObject([
    {
      url: `${site.origin}/edited.html#top`,
      headings: ['Edited'],
      markdown: '# Edited\n\nAfter the edit.',
    },
  ]);
  expect((await run('export', '--since', '1h')).lines()).toHaveLength(3);
});

test.each([
  ['is out of order', 503, 'hub~.md index.md leaf~.md'],
  ['asks for a login', 403, 'hub~.md index.md leaf~.md'],
  ['is gone', 404, 'index.md'],
])('the files that a fresh crawl leaves when a page %s', async (_, status, left) => {
  const pages: Record<string, Route> = {
    '/': links('hub'),
    '/hub': page('Hub', links('leaf')),
    '/leaf': page('Leaf', 'Only the hub links here.'),
  };
  const { cwd, run, site } = await crawled(pages);
  await run('export', '--format', 'markdown', '--to', 'notes');
  pages['/hub'] = reply(status, 'No');
  await run('crawl', site.origin, '-o', 'fresh', '--retries', '0');
  await run('export', '-o', 'fresh', '--format', 'markdown', '--to', 'notes');
  const folder = join(cwd, 'notes', readdirSync(join(cwd, 'notes'))[0]);
  expect(readdirSync(folder).toSorted().join(' ')).toBe(left);
});

test('the file of a page that a new crawl could not read is kept, however its URL is escaped', async () => {
  const pages: Record<string, Route> = {
    '/': links('caf%c3%a9.html'),
    '/caf%c3%a9.html': page('Café', 'Open all day.'),
  };
  const { run, site } = await crawled(pages);
  const toNotes = ['--format', 'markdown', '--to', 'notes'];
  expect((await run('export', ...toNotes)).stderr).toBe('Wrote 2 pages to notes\n');

  pages['/caf%c3%a9.html'] = reply(503);
  await run('crawl', site.origin, '--dir', 'new', '--retries', '0');
  expect((await run('export', '--dir', 'new', ...toNotes)).stderr).toBe(
    'Wrote 0 pages to notes, 1 unchanged\n',
  );
});

test('files that cannot be read have the hash of their bytes', async () => {
  const pdf = (body) => file('application/pdf', body);
  const { run } = await crawled({ '/': links('a', 'b'), '/a': pdf('one'), '/b': pdf('two') });
  const [, a, b] = (await run('export')).lines();
  expect(a.problem).toContain('broken');
  expect(a.hash).not.toBe(b.hash);
});

test('pages carry their metadata, and llms.txt lists them', async () => {
  const { run, cwd, site } = await crawled({
    '/': `<meta name=description content="All about tea"><link rel=canonical href=/home>
      <meta property=og:image content=/cup.png><script type=application/ld+json>{ broken</script>
      <script type=application/ld+json>{"@graph":[{"author":{"@id":"#us"},"datePublished":"2026-03-01T12:00:00+01:00"},{"@id":"#us","name":"Tea & Co"}]}</script>
      ${page('Tea', links('kinds/green'))}`,
    '/kinds/green': page('1. Green [raw] | Tea', 'Steamed leaves.'),
  });
  expect((await run('export')).lines()).toMatchObject([
    {
      canonical: `${site.origin}/home`,
      author: 'Tea & Co',
      published: '2026-03-01T11:00:00.000Z',
      openGraph: { image: `${site.origin}/cup.png` },
      jsonLd: [{}],
    },
    { canonical: null, author: null, jsonLd: [], hash: expect.stringMatching(/^[\da-f]{32}$/) },
  ]);
  await run('export', '--format', 'llms', '--to', 'out');
  const read = (name: string) => readFileSync(join(cwd, 'out', name), 'utf8');
  expect(read('llms.txt')).toMatch(/^# Tea\n\n> All about tea\n/);
  expect(read('llms.txt')).toContain(
    `## kinds\n\n- [1. Green \\[raw\\] | Tea](${site.origin}/kinds/green)\n`,
  );
  expect(read('llms-full.txt')).toContain(`Source: ${site.origin}/kinds/green\n\nSteamed leaves.`);
});

test("llms.txt lists a page outside the first seed's folder under its own", async () => {
  const site = await serve({ '/docs/': page('Docs', 'Read.'), '/blog/one': page('One', 'News.') });
  const cwd = scratch();
  await rxcrawl(['crawl', `${site.origin}/docs/`, `${site.origin}/blog/one`], { cwd });
  await rxcrawl(['export', '--format', 'llms', '--to', 'out'], { cwd });
  expect(readFileSync(join(cwd, 'out/llms.txt'), 'utf8')).toContain('## blog\n\n- [One]');
});

describe('chunks', () => {
  const chunksOf = (markdown: string, size = 60) => [
    ...chunksOfPage({ url: 'https://a.test/', title: '' }, blocksOfMarkdown(markdown), size),
  ];

  test('an id survives edits in other sections', () => {
    const before = chunksOf('# Tea\n\n## Green\n\nSteam it.').at(-1);
    const after = chunksOf(
      `# All teas\n\n## Black\n\n${'Roll it. '.repeat(30)}\n\n## Green\n\nSteam it.\n\n## Green\n\nAgain.`,
    );
    expect(after.at(-2)).toMatchObject({ id: before?.id, headings: ['All teas', 'Green'] });
    expect(new Set(after.map(({ id }) => id)).size).toBe(after.length);
  });

  test.each([
    ['a section of the same name', '## B\n\n### Example\n\nKept.', '## A\n\n### Example\n\nNew.'],
    [
      'paragraphs in its section',
      `${'Kept. '.repeat(9)}\n\n${'This too. '.repeat(5)}`,
      'New. '.repeat(11),
    ],
  ])('an id survives the addition of %s', (_, text, added) => {
    const last = (markdown) => chunksOf(`# Tea\n\n${markdown}`).at(-1).id;
    expect(last(`${added}\n\n${text}`)).toBe(last(text));
  });

  test.each([
    [
      'a deep list',
      `- a\n  - b\n${'    - deep item\n'.repeat(9)}`,
      /^- deep item(\n- deep item)*$/,
    ],
    ['a list in a quote', `> - a\n>   - b\n${'>     - deep item\n'.repeat(9)}`, /^> - deep item/],
    ['a quote', `> ${'word '.repeat(30)}`, /^> word/],
    [
      'a line of code in a quote',
      `> ~~~\n> ${'word '.repeat(30)}\n> ~~~`,
      /^> ~~~\n> word.*\n> ~~~$/,
    ],
    [
      'a table that opens a list item',
      `- | a |\n  | - |\n${'  | cell |\n'.repeat(9)}`,
      /^- \| a \|\n {2}\| - \|\n/,
    ],
  ])('a piece of %s means the same by itself', (_, markdown, last) => {
    expect(chunksOf(markdown).at(-1)?.markdown).toMatch(last);
  });

  test('a Markdown file is cut at headings however they are typed', () => {
    const source =
      '---\ntitle: x\n---\nTea\n===\nAll.\n## Green ##\nSteam.\n```\n# no\n```\n\nRed\n---\nRoll.';
    expect(chunksOf(source.replaceAll('\n', '\r\n'))).toMatchObject([
      { headings: ['Tea'], markdown: 'Tea\n===\n\nAll.' },
      { headings: ['Tea', 'Green'], markdown: '## Green ##\n\nSteam.\n```\n# no\n```' },
      { headings: ['Tea', 'Red'], markdown: 'Red\n---\n\nRoll.' },
    ]);
  });

  test('code and tables are cut only if they alone are too long, and each piece is whole', () => {
    const code = '  ```js\n  one();\n\n  two();\n  ```';
    expect(chunksOf(`- ${'word '.repeat(9)}\n${code}`).at(-1)?.markdown).toBe(
      code.replace(/^ {2}/gm, ''),
    );
    const pieces = chunksOf(`| a |\n| - |\n${'| cell |\n'.repeat(20)}`);
    expect(pieces.length).toBeGreaterThan(1);
    for (const { markdown } of pieces)
      expect(markdown).toMatch(/^\| a \|\n\| - \|(\n\| cell \|)+$/);
  });

  test('none is too long, and no word is lost', () => {
    const words = fc.array(fc.stringMatching(/^[a-z]{1,5}$/), {
      minLength: 1,
      maxLength: 40,
      size: 'max',
    });
    const block = fc.oneof(
      words.map((all) => all.join(' ')),
      words.map((all) => `## ${all[0]}`),
      words.map((all) => `- ${all.join('\n- ')}`),
      words.map((all) => `\`\`\`\n${all.join('\n')}\n\`\`\``),
    );
    fc.assert(
      fc.property(fc.array(block), fc.integer({ min: 20, max: 200 }), (blocks, size) => {
        const pieces = chunksOf(blocks.join('\n\n'), size).map(({ markdown }) => markdown);
        expect(pieces.filter(({ length }) => length > size)).toEqual([]);
        expect(pieces.join(' ').match(/[a-z]+/g)).toEqual(blocks.join(' ').match(/[a-z]+/g));
      }),
      { seed: 1 },
    );
  });
});
