import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as library from 'rxcrawl';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(path, 'utf8') }));
const manual = pages.map(({ text }) => text).join('\n');
const flagsIn = (text: string) => text.match(/(?<![\w-])--[a-z][a-z-]+/g) ?? [];

test('the docs and --help agree on commands and flags', async () => {
  const overview = (await rxcrawl(['--help'])).stdout.split('Options:')[0];
  const commands = [...overview.matchAll(/^ {2}rxcrawl (\w+)/gm)].map(([, name]) => name);
  expect(commands).toContain('crawl');
  const documented = new Set(flagsIn(manual));

  for (const name of commands) {
    const offered = flagsIn((await rxcrawl([name, '--help'])).stdout);
    expect(
      offered.filter((flag) => !documented.has(flag)),
      `${name}: undocumented`,
    ).toEqual([]);
    const uses = manual.match(new RegExp(`rxcrawl ${name} [^\n\`|]*`, 'g')) ?? [];
    const unknown = uses.flatMap(flagsIn).filter((flag) => !offered.includes(flag));
    expect(unknown, `${name}: not in --help`).toEqual([]);
  }
});

test('the docs name every export', () => {
  expect(Object.keys(library).filter((name) => !manual.includes(`\`${name}(`))).toEqual([]);
});

test.each(pages)('the links of $path lead to files', ({ path, text }) => {
  const targets = [...text.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
    ([, target]) => target,
  );
  expect(targets.filter((target) => !existsSync(join(dirname(path), target)))).toEqual([]);
});
