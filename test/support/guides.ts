import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serveDemo } from '../../examples/demo/server.js';
import { begin, CLI, watched } from './cli.js';
import { scratch } from './scratch.js';

const DEMO = 'http://127.0.0.1:8642/';

export const blocksIn = (text: string, language: string): string[] =>
  Array.from(
    text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms')),
    ([, block]) => block,
  );

/** Takes out what differs from run to run: times, dates and ports. */
const steady = (line: string): string =>
  line
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'DATE')
    .replace(/\b[\d.]+ (ms|s|min|h|days)\b/g, 'TIME')
    .replace(/127\.0\.0\.1:\d+/g, 'HOST')
    .trimEnd();

/** Types a page's commands in turn, against the demo site. Each line that the page shows must be printed. */
export async function followGuide(path: string, flags: string[] = []): Promise<void> {
  const site = await serveDemo();
  onTestFinished(site.close);
  const [cwd, bin] = [scratch(), scratch()];
  symlinkSync(resolve('examples'), join(cwd, 'examples'));
  writeFileSync(join(bin, 'rxcrawl'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, {
    mode: 0o755,
  });
  const env = { ...process.env, NO_COLOR: '1', PATH: bin + delimiter + process.env.PATH };

  function run(line: string) {
    // The shell only splits the words of a line that has no pipe or redirection.
    if (/^rxcrawl (?:[^|<>&;'"]|'[^']*'|"[^"]*")*$/.test(line)) {
      const words = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { cwd, encoding: 'utf8' });
      return begin([...words.split('\0').slice(1, -1), ...flags], { cwd });
    }
    // npx needs the project's packages, and those commands write nothing.
    return watched(spawn('sh', ['-c', line], { cwd: line.startsWith('npx') ? '.' : cwd, env }));
  }

  const steps = blocksIn(readFileSync(path, 'utf8'), 'console').flatMap((block) =>
    block.split(/^\$ /m).slice(1),
  );
  expect(steps).not.toEqual([]);
  for (const [command, ...shown] of steps.map((step) => step.trimEnd().split('\n'))) {
    const { child, done } = run(command.replaceAll(DEMO, site.url));
    if (command.startsWith('rxcrawl serve')) child.stdout!.once('data', () => child.kill('SIGINT'));
    const { code, stdout, stderr } = await done;
    const output = `${stdout}\n${stderr}`;
    expect(
      /^rxcrawl (check|audit)/.test(command) ? [0, 1] : [0],
      `${command}\n${output}`,
    ).toContain(code);
    const lines = output.split('\n').map(steady);
    for (const each of shown.filter((text) => text !== '…'))
      expect(lines, command).toContain(steady(each));
  }
}
