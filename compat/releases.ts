import { fileURLToPath } from 'node:url';

/** The commits that users may have. What they stored, and programs written for them, must keep working. */
export const RELEASES = ['895843c', '8238bbe'];

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Where a release is built, and kept for the next run. */
export const folderOf = (release: string): string =>
  fileURLToPath(new URL(`.work/${release}`, import.meta.url));
