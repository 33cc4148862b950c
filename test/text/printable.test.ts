import { expect, test } from 'vitest';
import { mentionReader } from '../../src/check/mentions.js';
import { cutEnd } from '../../src/text/format/printable.js';

test.each([
  [6, 'ab🙂cd'],
  [5, 'ab🙂…'],
  [4, 'ab…'],
])('a text that is cut to %i keeps whole characters', (width, cut) => {
  expect(cutEnd('ab🙂cd', width)).toBe(cut);
});

test("a link's long text is cut between characters", () => {
  const start = 'a'.repeat(199);
  const { mentions } = mentionReader()({
    url: 'https://a.test/',
    contentType: 'text/html; charset=utf-8',
    bytes: Buffer.from(`<a href=b>${start}🙂</a>`),
  });
  expect(mentions.map(({ text }) => text)).toEqual([start]);
});
