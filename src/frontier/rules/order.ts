// The order of the queue, in code and in SQL: the highest priority, then the shallowest, then the oldest.

interface Place {
  readonly priority?: number;
  readonly depth: number;
  readonly id: number;
}

export const queueOrder = (a: Place, b: Place): number =>
  (b.priority ?? 0) - (a.priority ?? 0) || a.depth - b.depth || a.id - b.id;

/** Each database has an index in this order. */
export const QUEUE_ORDER = 'priority DESC, depth, id';
