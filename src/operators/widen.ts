/** `{ ...value, ...more }`. In V8 that makes a new hidden class each time, and slows all later stages. */
export const widen = <Value extends object, More extends object>(
  value: Value,
  more: More,
): Value & More => Object.assign({}, value, more);
