import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (file: string): string => fileURLToPath(new URL(`src/${file}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^rxcrawl$/, replacement: source('index.ts') },
      { find: /^rxcrawl\/testing$/, replacement: source('testing.ts') },
    ],
  },
  test: {
    include: ['{marbles,test,examples}/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
