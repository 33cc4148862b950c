import * as fs from 'node:fs';
import { join } from 'node:path';
import { execute, provide } from '../support/install.js';

/** The Java 17 API documentation, unpacked from Debian's package without installing it. */
export function jdkSite(): string {
  try {
    const unpacked = provide('jdk', (dir) => {
      execute('apt-get', ['download', 'openjdk-17-doc'], dir);
      const archive = join(dir, fs.readdirSync(dir)[0]!);
      execute('dpkg', ['-x', archive, dir]);
      fs.rmSync(archive);
    });
    return join(unpacked, 'usr/share/doc/openjdk-17-jre-headless/api');
  } catch (cause) {
    const advice = 'cannot get openjdk-17-doc: run apt-get update, or give --site DIR';
    throw new Error(`${advice}\n${(cause as Error).message}`, { cause });
  }
}
