import { readFileSync, realpathSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { format } from 'prettier';
import type { Node } from 'typescript/ast';
import { isIdentifier, isSourceFile } from 'typescript/ast/is';
import { API, ModuleKind, SymbolFlags, type Symbol } from 'typescript/sync';

const statementOf = (node: Node): Node =>
  isSourceFile(node.parent) ? node : statementOf(node.parent);

function identifiersIn(node: Node): Node[] {
  const found: Node[] = isIdentifier(node) ? [node] : [];
  node.forEachChild((child) => void found.push(...identifiersIn(child)));
  return found;
}

/** A declaration's text, less private members and what depends on the file that it is in. */
const textOf = (statement: Node): string =>
  statement
    .getText()
    .replace(/^(export )?(declare )?/, '')
    .replaceAll(/^ *private (?!constructor).*\n/gm, '')
    .replaceAll(/import\(["']\.[^)]*\)\./g, '');

/**
 * Lists what each entry point of the package in `dir` exports, and then every declaration that
 * those reach, by name. Moving a type to another file changes nothing in it.
 */
export async function publicTypes(dir: string): Promise<string> {
  const root = realpathSync(dir);
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.entries<{ types: string }>(manifest.exports).map(([path, { types }]) => ({
    name: posix.join(manifest.name, path),
    file: join(root, types),
  }));
  const api = new API({ cwd: root });
  try {
    const files = entries.map(({ file }) => file);
    const program = api.createProgram(files, { module: ModuleKind.NodeNext, types: ['node'] });
    const { checker } = program.getProject();
    const target = (symbol: Symbol): Symbol =>
      symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const reached = new Map<Node, string>();

    function reach(symbol: Symbol): void {
      const { name, declarations } = target(symbol);
      for (const handle of declarations) {
        const declaration = handle.resolve()!;
        if (!resolve(declaration.getSourceFile().fileName).startsWith(join(root, 'dist'))) continue;
        if (isSourceFile(declaration)) throw new Error(`Cannot list the namespace ${name}`);
        const statement = statementOf(declaration);
        if (reached.has(statement)) continue;
        reached.set(statement, name);
        for (const used of checker.getSymbolAtLocation(identifiersIn(statement)))
          if (used) reach(used);
      }
    }

    const modules = entries.map(({ name, file }) => {
      const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
      const exports = checker.getExportsOfModule(module);
      exports.forEach(reach);
      const names = exports.map((each) =>
        target(each).flags & SymbolFlags.Value ? each.name : `type ${each.name}`,
      );
      return `declare module '${name}' { export { ${names.toSorted().join()} } }`;
    });

    // Overloads stay together and in their order, which decides the one that a call gets.
    const byName = new Map<string, string[]>();
    for (const [statement, name] of reached)
      byName.set(name, [...(byName.get(name) ?? []), textOf(statement)]);
    const declarations = [...byName.keys()].toSorted().map((name) => byName.get(name)!.join('\n'));
    const text = [...modules, ...declarations].join('\n\n');
    return await format(text, { filepath: 'public.d.ts', printWidth: 100, singleQuote: true });
  } finally {
    api.close();
  }
}
