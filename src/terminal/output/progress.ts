export interface ProgressBar {
  advance(count: number): void;
  close(): void;
}

/** A bar on standard error, which shows only on a terminal. */
export async function progressBar(label: string, total: number): Promise<ProgressBar> {
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = `${label} {bar} {value}/{total}, {eta_formatted} left`;
  const bar = new SingleBar(
    { format, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  bar.start(total, 0);
  return { advance: (count) => bar.increment(count), close: () => bar.stop() };
}
