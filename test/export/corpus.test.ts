import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chunksOfPage } from '../../src/text/corpus/chunks.js';
import { blocksOfMarkdown } from '../../src/text/corpus/plain-blocks.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, serve, type Route } from '../support/server.js';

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

test('pages carry their metadata, and llms.txt lists them', async () => {
  const { run, cwd, site } = await crawled({
    '/': `<meta name=description content="All about tea"><link rel=canonical href=/home>
      <meta property=og:image content=/cup.png><script type=application/ld+json>{ broken</script>
      <script type=application/ld+json>{"@graph":[{"author":{"@id":"#us"},"datePublished":"2026-03-01T12:00:00+01:00"},{"@id":"#us","name":"Tea & Co"}]}</script>
      ${page('Tea', links('kinds/green'))}`,
    '/kinds/green': page('Green [raw]', 'Steamed leaves.'),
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
    `## kinds\n\n- [Green \\[raw\\]](${site.origin}/kinds/green)\n`,
  );
  expect(read('llms-full.txt')).toContain(`Source: ${site.origin}/kinds/green\n\nSteamed leaves.`);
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

  test('code and tables are cut only if they alone are too long, and each piece is whole', () => {
    const code = '  ```js\n  one();\n\n  two();\n  ```';
    expect(chunksOf(`- ${'word '.repeat(9)}\n${code}`).at(-1)?.markdown).toBe(code);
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
