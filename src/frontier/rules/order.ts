// The order of the queue, in code and in SQL: the shallowest URL first, and among those the oldest.

interface Place {
  readonly depth: number;
  readonly id: number;
}

export const queueOrder = (a: Place, b: Place): number => a.depth - b.depth || a.id - b.id;

/** Each database has an index in this order. */
export const QUEUE_ORDER = 'depth, id';
