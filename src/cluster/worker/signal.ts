/** Lets one loop sleep until something may have changed. A ring while it is awake is kept. */
export class Signal {
  private hasRung = false;
  private wake: (() => void) | undefined;

  ring(): void {
    this.hasRung = true;
    this.wake?.();
  }

  async wait(atMost: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.hasRung) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, atMost);
      });
    }
    clearTimeout(timer);
    this.hasRung = false;
  }
}
