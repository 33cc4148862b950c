import { test } from 'vitest';
import { followGuide } from '../support/guides.js';

test.skipIf(process.platform === 'win32')(
  'the commands of the guide to JavaScript sites print what it shows',
  () =>
    followGuide(
      'docs/guides/javascript-sites.md',
      process.getuid?.() === 0 ? ['--no-sandbox'] : [],
    ),
);
