import { defineConfig } from 'vitest/config';
import { ROOT } from './releases.js';

export default defineConfig({
  root: ROOT,
  test: {
    include: ['compat/*.test.ts'],
    globalSetup: ['compat/build-releases.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
