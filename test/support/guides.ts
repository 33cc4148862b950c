import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serveDemo } from '../../examples/demo/server.js';
import { CLI } from './cli.js';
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
export async function followGuide(path: string): Promise<void> {
  const site = await serveDemo();
  onTestFinished(site.close);
  const [cwd, bin] = [scratch(), scratch()];
  symlinkSync(resolve('examples'), join(cwd, 'examples'));
  writeFileSync(join(bin, 'rxcrawl'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, {
    mode: 0o755,
  });
  const env = { ...process.env, NO_COLOR: '1', PATH: bin + delimiter + process.env.PATH };

  const steps = blocksIn(readFileSync(path, 'utf8'), 'console').flatMap((block) =>
    block.split(/^\$ /m).slice(1),
  );
  expect(steps).not.toEqual([]);
  for (const [command, ...shown] of steps.map((step) => step.trimEnd().split('\n'))) {
    const isServer = command.startsWith('rxcrawl serve');
    const line = `${isServer ? 'exec ' : ''}${command.replaceAll(DEMO, site.url)}`;
    // npx needs the project's packages, and those commands write nothing.
    const child = spawn('sh', ['-c', line], { cwd: command.startsWith('npx') ? '.' : cwd, env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    if (isServer) child.stdout.once('data', () => child.kill('SIGINT'));
    const [code] = await once(child, 'close');

    const output = `${printed.stdout}\n${printed.stderr}`;
    expect(
      /^rxcrawl (check|audit)/.test(command) ? [0, 1] : [0],
      `${command}\n${output}`,
    ).toContain(code);
    const lines = output.split('\n').map(steady);
    for (const each of shown.filter((text) => text !== '…'))
      expect(lines, command).toContain(steady(each));
  }
}
