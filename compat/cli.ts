import { join } from 'node:path';
import { expect } from 'vitest';
import { launch } from '../test/support/cluster.js';
import { folderOf, ROOT } from './releases.js';

export type Row = Record<string, unknown>;
export type Cli = ReturnType<typeof cliIn>;

const TIME_LIMIT = 120_000;

function cliIn(folder: string) {
  const start = (...args: string[]) => launch(join(folder, 'dist/cli.js'), args, TIME_LIMIT);
  async function run(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await start(...args).done;
    expect(code, `rxcrawl ${args.join(' ')}, in ${folder}\n${stderr}`).toBe(0);
    return stdout;
  }
  return {
    start,
    /** The output of a command that must succeed. */
    run,
    json: async (...args: string[]) => JSON.parse(await run(...args, '--format', 'json')),
    jsonLines: async (...args: string[]): Promise<Row[]> =>
      (await run(...args, '--format', 'jsonl'))
        .split('\n')
        .flatMap((line) => (line ? [JSON.parse(line)] : [])),
  };
}

export const today = cliIn(ROOT);
export const cliOf = (release: string): Cli => cliIn(folderOf(release));
