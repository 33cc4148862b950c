import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { codeOf, diskError, FatalError } from '../errors.js';
import { checkpoint } from '../interruption.js';
import { OWNER_ONLY, shutOutOthers } from '../store/owner-only.js';
import { moveFile, partialFileIn, removePartials } from '../store/write-whole.js';
import { plural } from '../text/format/figures.js';
import type { ExportJob } from './destination.js';
import { digestOfFile, Manifest } from './manifest.js';

const FILES_TO_NAME = 5;

/**
 * A folder that an export writes into. It touches only its own files: those that an export wrote and
 * nobody has changed since, and those that hold just what it would write.
 */
export class ExportFolder {
  private readonly manifest: Manifest | undefined;
  private readonly swept = new Set<string>();
  private readonly foreign: string[] = [];

  /** @param recognises For a format whose files show that they are its own, and so need no manifest. */
  constructor(
    readonly path: string,
    private readonly options: Pick<ExportJob, 'force' | 'isPrivate'>,
    private readonly recognises?: (path: string) => boolean,
  ) {
    removePartials(path);
    this.manifest = recognises ? undefined : new Manifest(path, options.isPrivate);
  }

  /**
   * Makes a file, whole or not at all, unless another stands in its place.
   *
   * @param fill Writes its contents to the path that it is given.
   */
  async write(name: string, fill: (temp: string) => void | Promise<void>): Promise<void> {
    await checkpoint();
    const path = join(this.path, name);
    const temp = partialFileIn(dirname(path));
    const modes = this.options.isPrivate ? OWNER_ONLY : undefined;
    try {
      this.sweep(name);
      mkdirSync(dirname(path), { recursive: true, mode: modes?.folder });
      if (modes) writeFileSync(temp, '', { mode: modes.file });
      await fill(temp);
      // A copy has the permissions of its source.
      if (modes) shutOutOthers(temp);
      this.place(name, temp);
      this.shut(dirname(name));
    } catch (error) {
      throw codeOf(error) ? diskError(path, error) : error;
    } finally {
      if (existsSync(temp)) rmSync(temp);
    }
  }

  /** Leaves one of its own files as it is, but for the permissions. */
  keep(name: string): void {
    this.sweep(name);
    this.shut(name);
  }

  /** Removes the files that the manifest names and that pass a test, unless someone has changed them. */
  remove(isOutdated: (name: string) => boolean): void {
    for (const name of this.manifest?.names().filter(isOutdated) ?? []) {
      const path = join(this.path, name);
      const isFile =
        !name.split(sep).includes('..') && lstatSync(path, { throwIfNoEntry: false })?.isFile();
      if (isFile && this.manifest?.digestsOf(name).includes(digestOfFile(path))) rmSync(path);
    }
  }

  /** Ends the export. It throws if files were left out because others stood in their places. */
  close(): void {
    this.manifest?.close();
    const { foreign } = this;
    if (foreign.length === 0) return;
    const more = foreign.length - FILES_TO_NAME;
    const named =
      foreign.slice(0, FILES_TO_NAME).join(', ') + (more > 0 ? ` and ${more} more` : '');
    throw new FatalError(
      `kept ${plural(foreign.length, 'file')} that no export wrote, or that changed since: ${named}. The rest is exported`,
      { remedy: 'overwrite' },
    );
  }

  private place(name: string, temp: string): void {
    const path = join(this.path, name);
    const digest = digestOfFile(temp);
    const record = (put: () => void): void =>
      this.manifest ? this.manifest.add(name, digest, put) : put();
    if (!lstatSync(path, { throwIfNoEntry: false })) return record(() => moveFile(temp, path));

    const earlier = statSync(path, { throwIfNoEntry: false });
    const held = earlier?.isFile() ? digestOfFile(path) : undefined;
    if (held === digest) return record(() => this.keep(name));
    if (earlier && held && this.isOwn(name, held, earlier.size)) {
      if (!this.options.isPrivate) chmodSync(temp, earlier.mode);
      record(() => moveFile(temp, realpathSync(path)));
    } else if (this.options.force) record(() => moveFile(temp, path));
    else this.foreign.push(path);
  }

  private isOwn(name: string, digest: string, size: number): boolean {
    const written = this.manifest?.digestsOf(name) ?? [];
    // A power cut can leave a file empty.
    if (written.length > 0) return written.includes(digest) || size === 0;
    return this.recognises?.(join(this.path, name)) ?? false;
  }

  /** An earlier export may have made a file and its subfolders before the crawl had credentials. */
  private shut(name: string): void {
    for (let part = name; this.options.isPrivate && part !== '.'; part = dirname(part))
      shutOutOthers(join(this.path, part));
  }

  /** Only the subfolders that it writes to are gone through, as the others may hold anything. */
  private sweep(name: string): void {
    const [top = '', below] = name.split(sep);
    if (below === undefined || this.swept.has(top)) return;
    this.swept.add(top);
    removePartials(join(this.path, top), { recursive: true });
  }
}
