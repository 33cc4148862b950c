import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CheckedLink, CrawlEvent } from 'rxcrawl';
import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { folderHttp, emptyWeb } from '../../src/check/folder-http.js';
import { doubtAbout } from '../../src/check/verdict.js';
import type { HttpRequest } from '../../src/web/http/http.js';
import { handshakeFailure } from '../../src/web/http/node/failure.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links } from '../support/server.js';
import { failureOf } from '../../src/frontier/events.js';

function folderOf(files: Record<string, string>) {
  const cwd = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const check = (...args: string[]) => rxcrawl(['check', ...args, '--no-external'], { cwd });
  async function broken(...args: string[]) {
    const all = (await check(...args, '--format', 'jsonl')).lines() as unknown as CheckedLink[];
    return all
      .filter(({ verdict }) => verdict === 'broken')
      .flatMap(({ url, referrers }) => referrers.map((from) => `${from.url}:${from.line} ${url}`))
      .toSorted();
  }
  return { cwd, check, broken };
}

const README = `---
link: "[front](none)"
---
# Tea & \`pots\`

[a](#tea--pots) [b](docs/guide.md#use-1) [c](docs) [d](/docs/guide.md#Own) [e](docs#top-one) [f](<a b.txt#L3>)
[bad anchor](docs/guide.md#use-2)
![image](gone.png) and a [reference
over two lines][ref], \`[code](none)\` <!-- [comment](none) -->

    [indented](none)

<p><img src="/lost.svg"> <a href="docs/guide">no ending</a></p>

[ref]: docs/missing.md
`;

const FILES = {
  'README.md': README,
  'a b.txt': '',
  'docs/README.md': '<h2>Top one</h2>\n\n[up](../README.md#nowhere)',
  'docs/guide.md': '## Use\n\n## Use\n\n## Other {#own}\n\n[root](/guide.md)',
};

const IN_README = [
  'README.md:13 docs/guide',
  'README.md:13 lost.svg',
  'README.md:7 docs/guide.md#use-2',
  'README.md:8 docs/missing.md',
  'README.md:8 gone.png',
];

test.each([
  ['as typed', README],
  ['with a BOM and CRLF', `\ufeff${README.replaceAll('\n', '\r\n')}`],
])('a named file %s has its own links checked, by file and line', async (_, text) => {
  expect(await folderOf({ ...FILES, 'README.md': text }).broken('README.md')).toEqual(IN_README);
});

test('in a folder outside a repository, / is that folder, links may leave it, and .gitignore holds', async () => {
  const { broken } = folderOf({
    ...FILES,
    'docs/.gitignore': 'drafts/',
    'docs/drafts/a.md': '[a](none)',
  });
  expect(await broken('docs')).toEqual(['docs/README.md:3 README.md#nowhere']);
});

test('Markdown beside HTML is read; another type of file is refused', async () => {
  const { check, broken } = folderOf({
    'index.html': links('lost'),
    'notes.md': '[a](none)',
    'notes.rst': '',
  });
  expect(await broken('.')).toEqual(['index.html:1 lost', 'notes.md:1 none']);
  expect(await check('notes.rst')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot read links from notes.rst'),
  });
});

test('a dead preview image is broken, and a slip in a scheme is a warning', async () => {
  const { check } = folderOf({
    'index.html': `<meta property=og:image content=card.png>${links('htps://a.test/', 'file:///home/a', 'mailto:a@a.test', 'ftp://a.test/')}`,
  });
  const { stdout } = await check('.');
  expect(stdout).toMatch(/broken +card\.png/);
  expect(stdout.match(/warning +\S+/g)).toEqual([
    'warning  htps://a.test/',
    'warning  file:///home/a',
  ]);
});

test('a missing intermediate certificate is a warning on another site, and broken on our own', () => {
  const error = Object.assign(new Error('unable to verify the first certificate'), {
    code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
  });
  const end = {
    type: 'failed',
    url: 'https://a.test/',
    error: failureOf(handshakeFailure(error, 'a.test', true)),
  } as unknown as CrawlEvent;
  expect(
    [true, false].map((isExternal) => doubtAbout(end.url, end, () => isExternal)?.kind),
  ).toEqual(['certificate-chain', undefined]);
});

test('what many pages hold is listed once, and a check that stops early says so first', async () => {
  const { check } = folderOf(
    Object.fromEntries(
      Array.from({ length: 12 }, (_, at) => [`p${at}.html`, links('dead', `file:///${at}`)]),
    ),
  );
  const { stdout } = await check('.');
  expect(stdout.match(/404 Not Found.*|scheme, for.*/g)).toEqual([
    expect.stringContaining('on 12 pages'),
    expect.stringContaining('12 links'),
  ]);
  expect((await check('.', '--all-referrers')).stdout.match(/404 Not Found/g)).toHaveLength(12);
  expect((await check('.', '--max-pages', '1', '--format', 'html')).stdout).toContain(
    '<h1>Incomplete',
  );
});

test('a folder that is built for a path gets a hint', async () => {
  const { check } = folderOf({ 'index.html': links('/docs/', '/docs/a.html'), 'a.html': 'Tea' });
  expect((await check('.')).stderr).toContain('--base-url https://example.com/docs/');
});

test('what is no file, or no link, is not broken', async () => {
  const { check, broken } = folderOf({
    'a/repo/.git/HEAD': '',
    'a/repo/LICENSE': '',
    'a/repo/README.md': [
      '[a](../../issues/new) [b](README.md?plain=1#L3) [c](LICENSE/) [d]({{site.url}}/a)',
      'Open http://localhost:PORT/ or <code>http://a.test/</code>',
      '$$\nf[x](y)\n$$',
      '[e](../../none.md) [f](issues) [g](http://localhost:PORT/g)',
    ].join('\n\n'),
    'a/repo/page.mdx':
      '<a href={url}>a</a> {/* [b](none) */}\n\n<Tab>\n    ## Inner\n    [c](#inner) [d](gone)\n</Tab>',
  });
  expect(await broken('a/repo')).toEqual([
    'a/repo/README.md:9 a/repo/issues',
    'a/repo/README.md:9 http://localhost:PORT/g',
    'a/repo/README.md:9 none.md',
    'a/repo/page.mdx:5 a/repo/gone',
  ]);
  expect((await check('a/repo')).stdout.match(/Skipped \d+ \(\w+\)/g)).toEqual([
    'Skipped 1 (forge)',
  ]);
});

test('a symbolic link to Markdown is read where the file lies', async () => {
  const { cwd, broken } = folderOf({
    'README.md': '[a](LICENSE) [b](none)',
    LICENSE: '',
    'docs/a.md': '',
  });
  symlinkSync('../README.md', join(cwd, 'docs/index.md'));
  expect(await broken('docs')).toEqual(['README.md:1 none']);
});

test('ignored HTML is not read, unless it is at the top of the folder', async () => {
  const files = { '.gitignore': '*.html', 'README.md': '[a](none)' };
  expect(await folderOf({ ...files, 'coverage/index.html': links('dead') }).broken('.')).toEqual([
    'README.md:1 none',
  ]);
  expect(await folderOf({ ...files, 'index.html': links('dead') }).broken('.')).toEqual([
    'README.md:1 none',
    'index.html:1 dead',
  ]);
});

test('a folder lets the event loop turn before it answers, so that Ctrl-C is heard', async () => {
  const url = 'http://folder.invalid/';
  const http = folderHttp([{ dir: scratch(), url }], emptyWeb);
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  await firstValueFrom(http({ url, method: 'GET' } as HttpRequest));
  expect(hasTurned).toBe(true);
});
