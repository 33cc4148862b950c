import { statSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Keeps something open on whichever crawl a folder holds now. A program that runs for long needs
 * this, since its open files would go on showing a crawl that has been deleted or replaced.
 */
export class FollowedFolder<Opened extends { close(): Promise<void> }> {
  private inode: bigint | undefined;
  private opened: Opened;
  private closingOld: Promise<unknown> | undefined;

  constructor(
    private readonly dir: string,
    private readonly open: () => Opened,
  ) {
    this.inode = crawlInode(dir);
    this.opened = open();
  }

  /** Throws what `open` does, as when the folder holds no crawl, and tries again the next time. */
  current(): Opened {
    const inode = crawlInode(this.dir);
    if (inode !== this.inode) {
      const old = this.opened;
      [this.inode, this.opened] = [inode, this.open()];
      this.closingOld = Promise.allSettled([this.closingOld, old.close()]);
    }
    return this.opened;
  }

  async close(): Promise<void> {
    await Promise.all([this.closingOld, this.opened.close()]);
  }
}

/** A new file cannot get the inode number of one that is still open, so the number tells crawls apart. */
const crawlInode = (dir: string): bigint | undefined =>
  statSync(join(dir, 'crawl.db'), { bigint: true, throwIfNoEntry: false })?.ino;
