import * as fs from 'node:fs';
import { join } from 'node:path';
import { execute, provide } from '../support/install.js';

const MANUALS = {
  jdk: ['openjdk-17-doc', 'openjdk-17-jre-headless/api'],
  python: ['python3.11-doc', 'python3.11/html'],
  postgres: ['postgresql-doc-15', 'postgresql-doc-15/html'],
} as const;

/** The folder of a manual, unpacked from Debian's package without installing it. */
export function manual(name: keyof typeof MANUALS): string {
  const [debianPackage, root] = MANUALS[name];
  try {
    const unpacked = provide(name, (dir) => {
      execute('apt-get', ['download', debianPackage], dir);
      const archive = join(dir, fs.readdirSync(dir)[0]!);
      execute('dpkg', ['-x', archive, dir]);
      fs.rmSync(archive);
    });
    return join(unpacked, 'usr/share/doc', root);
  } catch (cause) {
    const advice = `cannot get ${debianPackage}: run apt-get update, or give --site DIR`;
    throw new Error(`${advice}\n${(cause as Error).message}`, { cause });
  }
}
