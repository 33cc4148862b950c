/** Lets one loop sleep until something may have changed. A signal while it is awake is kept. */
export class Signal {
  private isRaised = false;
  private wake: (() => void) | undefined;

  raise(): void {
    this.isRaised = true;
    this.wake?.();
  }

  async wait(atMost: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.isRaised) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, atMost);
      });
    }
    clearTimeout(timer);
    this.isRaised = false;
  }
}
