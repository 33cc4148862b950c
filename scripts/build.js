// Makes dist/: the library as tsc writes it, and the command and its worker threads as bundles.
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';

/** A command would otherwise load some 500 files as it starts, most of them ours or from these. */
const BUNDLED = [
  '@exodus/bytes',
  'bytes',
  'csv-stringify',
  'encoding-sniffer',
  'entities',
  'fastest-levenshtein',
  'http-link-header',
  'ignore',
  'lru-cache',
  'ms',
  'node-fetch',
  'rxjs',
  'tinyqueue',
  'yargs',
];

const { dependencies, peerDependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));

/** Keeps `import.meta.url` the file's own, as assets and workers are found by it. */
const ownLocation = {
  name: 'own-location',
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      const name = relative('dist', path).replaceAll(sep, '/');
      if (name.startsWith('..')) return undefined;
      const url = `new URL('${name}', import.meta.resolve('rxcrawl')).href`;
      return { contents: fs.readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
    });
  },
};

/** The licences of the packages that these files are from. */
function licencesOf(files) {
  const folders = new Set(
    files.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  return [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(
      fs.readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    const texts = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...texts.map((file) => fs.readFileSync(join(folder, file), 'utf8')),
    ].join('\n\n');
  });
}

fs.rmSync('dist', { recursive: true, force: true });
try {
  execSync('tsc', { stdio: 'inherit' });
} catch {
  process.exit(1);
}
fs.cpSync('src', 'dist', { recursive: true, filter: (path) => !/\.c?ts$/.test(path) });
// All that is needed of a package of 37 MB. Their licence is among them.
fs.cpSync('node_modules/pdfjs-dist/cmaps', 'dist/web/pdf/cmaps', { recursive: true });

const workers = fs
  .readdirSync('dist', { recursive: true })
  .filter((file) => file.endsWith('-worker.js'));
const { metafile } = await build({
  entryPoints: ['cli.js', ...workers].map((file) => join('dist', file)),
  outdir: 'dist',
  allowOverwrite: true,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The MCP SDK is a devDependency, so its stdio server is bundled, and its web servers are not installed.
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !BUNDLED.includes(name),
  ),
  alias: {
    // Node would get the build for ES5, which is slower and cannot be pruned.
    rxjs: resolve('node_modules/rxjs/dist/esm/index.js'),
    'string-width': resolve('scripts/help-width.js'),
  },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [ownLocation],
  metafile: true,
});
fs.writeFileSync('dist/chunks/LICENSES.txt', licencesOf(Object.keys(metafile.inputs)).join('\n\n'));
fs.chmodSync('dist/cli.js', 0o755);
