import { expect, test } from 'vitest';
import { marksIn } from '../../src/analysis/search/marks.js';

test.each([
  ['We infer types, in an inferno.', 'inference', ['infer']],
  ['He ran, and runs on runes.', 'running', ['runs']],
  ['The ﬁrst CAFE\u0301 in İzmir', 'first café izmir', ['ﬁrst', 'CAFE\u0301', 'İzmir']],
  ['Это Москва, ΟΔΟΣ 7', 'москва οδος', ['Москва', 'ΟΔΟΣ']],
  ['茶。壶和茶壶', '茶壶', ['茶壶']],
  ['Use C++ or C, crawler', 'c++ craw*', ['C++', 'crawler']],
  ['os.path.join, or path', '"path join" -or', ['path.join']],
  ['green tea pots, tea', '"green tea" "tea pot"', ['green tea pots']],
  ['Brewing teas, or brew', 'brew-te*', ['Brewing teas']],
])('in "%s", %s marks what the index matches', (text, query, marked) => {
  expect(marksIn(text, query).map((span) => text.slice(...span))).toEqual(marked);
});
