// An oxlint plugin that keeps the imports of src/ running one way, as CONTRIBUTING.md describes.
import { dirname, relative, resolve, sep } from 'node:path';

const FEATURES = [
  'audit',
  'check',
  'cluster',
  'crawl',
  'export',
  'analysis',
  'mcp',
  'recrawl',
  'replay',
  'scrape',
  'serve',
  'testing',
  'watch',
];

/** From the top down. Each may import from its own line and from those below it. */
const LAYERS = [
  ['cli.ts'],
  ['main.ts'],
  ['index.ts', 'testing.ts'],
  ['commands'],
  ['terminal'],
  FEATURES,
  ['pipeline'],
  ['operators'],
  ['frontier'],
  ['store'],
  ['web'],
  ['text'],
  [
    'defaults.ts',
    'errors.ts',
    'on-demand.cjs',
    'interruption.ts',
    'group-by.ts',
    'optional-peer.ts',
    'threads.ts',
    'version.ts',
  ],
];

const ENTRY_POINTS = { rxcrawl: 'index.ts', 'rxcrawl/testing': 'testing.ts' };

/** The folder of src/ that a file is in, or the file itself if it is in none. */
const partOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((parts) => parts.includes(partOf(file)));

/** A visitor that hands `onImport` each file of src/ that this one loads, in whatever way. */
function visitImports({ cwd, filename }, onImport) {
  const inSource = (path) => relative(resolve(cwd, 'src'), path).replaceAll(sep, '/');
  const file = inSource(filename);
  function found(node, specifier) {
    if (Object.hasOwn(ENTRY_POINTS, specifier)) onImport(node, file, ENTRY_POINTS[specifier]);
    if (!specifier?.startsWith('.')) return;
    const target = inSource(resolve(dirname(filename), specifier)).replace(/\.js$/, '.ts');
    if (!target.startsWith('..')) onImport(node, file, target);
  }
  const fromSource = ({ source }) =>
    source && found(source, source.value ?? source.quasis?.[0].value.cooked);
  return {
    ImportDeclaration: fromSource,
    ExportNamedDeclaration: fromSource,
    ExportAllDeclaration: fromSource,
    ImportExpression: fromSource,
    TSImportType: fromSource,
  };
}

const direction = {
  create(context) {
    const report = (node, message) => context.report({ node, message });
    return visitImports(context, (node, file, target) => {
      const unplaced = [file, target].find((each) => layerOf(each) < 0);
      if (unplaced) report(node, `Give ${partOf(unplaced)} a layer in lint/layers.js.`);
      else if (layerOf(target) < layerOf(file))
        report(node, `${partOf(file)} may not import ${partOf(target)}, which is above it.`);
    });
  },
};

/** The shortest way along the edges, with both its ends. */
function pathBetween(edges, start, end) {
  const paths = new Map([[start, [start]]]);
  for (const [at, path] of paths) {
    for (const { from, to } of edges)
      if (from === at && !paths.has(to)) paths.set(to, [...path, to]);
  }
  return paths.get(end);
}

/**
 * A rule against cycles between the units that `unitOf` puts files in. A rule sees one file at a
 * time, so it remembers the imports so far, and reports the one that closes a cycle.
 */
function noCycleOf(unitOf) {
  let edges = [];
  return {
    create(context) {
      // An editor lints a file again after each change.
      edges = edges.filter(({ filename }) => filename !== context.filename);
      return visitImports(context, (node, file, target) => {
        const [from, to] = [unitOf(file), unitOf(target)];
        if (!from || !to || from === to) return;
        const back = pathBetween(edges, to, from);
        if (back) context.report({ node, message: `A cycle: ${[from, ...back].join(' → ')}` });
        edges.push({ filename: context.filename, from, to });
      });
    },
  };
}

export default {
  meta: { name: 'layers' },
  rules: {
    direction,
    'no-feature-cycle': noCycleOf((file) => FEATURES.find((name) => name === partOf(file))),
    // In place of import/no-cycle, which does not follow dynamic imports.
    'no-file-cycle': noCycleOf((file) => file),
  },
};
