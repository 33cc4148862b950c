import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blocksIn, followGuide } from '../support/guides.js';

const guides = ['README.md', ...readdirSync('docs/guides').map((name) => `docs/guides/${name}`)];
const read = (path: string) => readFileSync(path, 'utf8');
const needsBrowser = (path: string) => path.endsWith('javascript-sites.md');

test
  .skipIf(process.platform === 'win32')
  .each(guides.filter((path) => read(path).includes('```console') && !needsBrowser(path)))(
  'the commands of %s print what it shows',
  (path) => followGuide(path),
);

test('every guide shows only code from the examples, and no command that is not run', () => {
  const examples = readdirSync('examples', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => read(`examples/${name}`));
  const code = guides.flatMap((path) => blocksIn(read(path), 'ts'));
  expect(code.length).toBeGreaterThan(0);
  expect(code.filter((block) => !examples.some((example) => example.includes(block)))).toEqual([]);
  expect(guides.flatMap((path) => blocksIn(read(path), 'sh')).join('')).not.toContain('rxcrawl ');
});
