const ROWS = 10;
const REDRAW_EVERY = 100;

export interface LiveList {
  /** Adds a row to the latest few. It is made only if it is still among them when they are drawn. */
  show(row: () => string): void;
  /** Prints a line that stays, above the list. */
  keep(line: string): void;
  close(): void;
}

/** The latest rows above a progress line, redrawn on standard error. Undefined off a terminal. */
export async function liveList(progress: () => string): Promise<LiveList | undefined> {
  const terminal = process.stderr;
  if (!terminal.isTTY || process.env.TERM === 'dumb') return undefined;
  const { createLogUpdate } = await import('log-update');
  // With the cursor left alone, the library sets no signal handlers and a kill leaves no trace.
  const screen = createLogUpdate(terminal, { showCursor: true });
  const rows: (() => string)[] = [];
  const draw = (): void => screen([...rows.map((row) => row()), progress()].join('\n'));
  const timer = setInterval(draw, REDRAW_EVERY).unref();
  return {
    show(row) {
      if (rows.push(row) > ROWS) rows.shift();
    },
    keep: (line) => screen.persist(line),
    close() {
      clearInterval(timer);
      screen(rows.map((row) => row()).join('\n'));
      if (rows.length === 0) screen.clear();
      screen.done();
    },
  };
}
