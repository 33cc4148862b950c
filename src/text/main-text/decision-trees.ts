/** A score, or a question: `[feature, limit, if at most the limit, if above it]`. */
export type Tree = number | readonly [feature: string, limit: number, low: Tree, high: Tree];

/** Each feature's values, a block a row. */
export type Columns = ReadonlyMap<string, Float32Array>;

export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/**
 * Each row's chance of being main text: the trees' scores add up to its log-odds. The rows go down
 * a tree together, so that a question reads one column.
 */
export function predict(trees: readonly Tree[], columns: Columns, length: number): Float64Array {
  const sums = new Float64Array(length);
  const rows = Int32Array.from({ length }, (_, row) => row);
  const descend = (tree: Tree, from: number, to: number): void => {
    if (from === to) return;
    if (typeof tree === 'number') {
      for (let at = from; at < to; at++) sums[rows[at]!]! += tree;
      return;
    }
    const column = columns.get(tree[0]);
    if (!column) throw new Error(`The model asks for an unknown feature: ${tree[0]}`);
    const limit = tree[1];
    let middle = from;
    for (let at = from; at < to; at++) {
      const row = rows[at]!;
      if (column[row]! > limit) continue;
      rows[at] = rows[middle]!;
      rows[middle++] = row;
    }
    descend(tree[2], from, middle);
    descend(tree[3], middle, to);
  };
  for (const tree of trees) descend(tree, 0, length);
  return sums.map(sigmoid);
}
