import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { configDefaults, defineConfig } from 'vitest/config';
import { findChromium } from './src/web/browser/find.js';
import { canPreload } from './test/support/dead-names.js';
import { canListenOn } from './test/support/loopback.js';
import { findPgBouncer } from './test/support/pgbouncer.js';
import { findPostgres } from './test/support/postgres.js';
import { findSeaweed } from './test/support/s3.js';

const source = (file: string): string => fileURLToPath(new URL(`src/${file}`, import.meta.url));

/** Tests that need a program which npm does not install. */
const NEEDS = [
  {
    files: '**/*.browser.test.ts',
    find: findChromium,
    program: 'Chromium',
    remedy: 'Install it, or set RXCRAWL_CHROMIUM to its path',
  },
  {
    files: '**/*.postgres.test.ts',
    find: findPostgres,
    program: 'PostgreSQL',
    remedy: 'Install it, or put initdb and pg_ctl on the PATH',
  },
  {
    files: '**/*.pgbouncer.postgres.test.ts',
    find: findPgBouncer,
    program: 'PgBouncer',
    remedy: 'Install it, or put pgbouncer on the PATH',
  },
  {
    files: '**/*.s3.postgres.test.ts',
    find: findSeaweed,
    program: 'SeaweedFS',
    remedy: "Put weed on the PATH, such as from conda-forge's seaweedfs",
  },
  {
    files: '**/*.preload.test.ts',
    find: canPreload,
    program: 'A C compiler for Linux',
    remedy: 'On Linux, put cc on the PATH',
  },
];

const unmet = NEEDS.filter(({ find }) => !find());
for (const { files, program, remedy } of unmet) {
  const cause = `${program} was not found. ${remedy}.`;
  if (process.env.RXCRAWL_ALL_TESTS) throw new Error(`Cannot run ${files}: ${cause}`);
  console.warn(`Leaving out ${files}: ${cause}`);
}

if (!(await canListenOn('127.0.0.2'))) {
  console.warn(
    'Leaving out the tests of several hosts: this machine has only 127.0.0.1. On macOS, add ' +
      '127.0.0.2 and up with: sudo ifconfig lo0 alias 127.0.0.2',
  );
}

export default defineConfig({
  resolve: {
    alias: [
      { find: /^rxcrawl$/, replacement: source('index.ts') },
      { find: /^rxcrawl\/testing$/, replacement: source('testing.ts') },
    ],
  },
  test: {
    include: ['{marbles,test,examples}/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...unmet.map(({ files }) => files)],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/setup.ts'],
    // Most tests wait for a command or a server, so there are more workers than cores.
    maxWorkers: availableParallelism() + 2,
    isolate: false,
    // Node itself loads the built command.
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
