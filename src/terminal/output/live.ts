import { cutEnd, type Paint } from '../../text/format/printable.js';
import type { Terminal } from '../terminal.js';

const ROWS = 10;
const REDRAW_EVERY = 100;

/** Makes a row that is no wider than `width`. */
type Row = (width: number, paint: Paint) => string;

export interface LiveList {
  /** Adds a row to the latest few. It is made only if it is still among them when they are drawn. */
  show(row: Row): void;
  /** Prints a row that stays, above the list. */
  keep(row: Row): void;
  close(): void;
}

/** The latest rows above a progress line, redrawn on standard error. Undefined off a terminal. */
export async function liveList(
  terminal: Terminal,
  progress: () => string,
): Promise<LiveList | undefined> {
  const { stderr, env } = terminal.io;
  if (!stderr.isTTY || env.TERM === 'dumb') return undefined;
  const { createLogUpdate } = await import('log-update');
  // To hide the cursor, log-update would install signal handlers, and a kill would leave it hidden.
  const screen = createLogUpdate(stderr, { showCursor: true });
  const paint = terminal.paintFor('stderr');
  const rows: Row[] = [];
  // The window can be resized at any time. The last column stays empty, as some terminals wrap there.
  const width = (): number => (stderr.columns || 80) - 1;
  const latest = (): string[] => rows.map((row) => row(width(), paint));
  const draw = (): void =>
    screen([...latest(), paint('bold', cutEnd(progress(), width()))].join('\n'));
  const timer = setInterval(draw, REDRAW_EVERY).unref();
  const keep = (row: Row): void => {
    screen.persist(row(width(), paint));
    draw();
  };
  terminal.printAbove = (line) => keep(() => line);
  return {
    show(row) {
      if (rows.push(row) > ROWS) rows.shift();
    },
    keep,
    close() {
      terminal.printAbove = undefined;
      clearInterval(timer);
      screen(latest().join('\n'));
      if (rows.length === 0) screen.clear();
      screen.done();
    },
  };
}
