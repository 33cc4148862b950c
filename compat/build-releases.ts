import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { folderOf, RELEASES, ROOT } from './releases.js';

function build(release: string): void {
  if (spawnSync('git', ['cat-file', '-e', `${release}^{commit}`], { cwd: ROOT }).status !== 0) {
    throw new Error(
      `Cannot build the release ${release}: that commit is not in this folder's git history. ` +
        'In a shallow clone, run `git fetch --unshallow`.',
    );
  }
  console.log(`Building the release ${release} in ${folderOf(release)}`);
  // It gets its name once it is whole, so that a build that was cut short is never used.
  const cwd = `${folderOf(release)}.partial`;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  const input = execFileSync('git', ['archive', release], { cwd: ROOT, maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd, input });
  for (const command of ['ci --include=dev --ignore-scripts --no-audit', 'run build'])
    execFileSync('npm', [...command.split(' '), '--loglevel=error'], { cwd, stdio: 'inherit' });
  renameSync(cwd, folderOf(release));
}

/** Builds each release that is not built yet, from git history and with its own lock file. */
export function setup(): void {
  for (const release of RELEASES) if (!existsSync(folderOf(release))) build(release);
}
