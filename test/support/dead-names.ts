import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const canPreload = (): boolean =>
  process.platform === 'linux' && spawnSync('cc', ['--version']).status === 0;

/** Builds getaddrinfo.c in `dir`, and gives the variables with which a process uses it. */
export function deadNames(dir: string, failAfterMs: number): Record<string, string> {
  const library = join(dir, 'getaddrinfo.so');
  const source = fileURLToPath(new URL('getaddrinfo.c', import.meta.url));
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, source, '-ldl']);
  return { LD_PRELOAD: library, DEAD_NAME_MS: String(failAfterMs) };
}
