// `npm run demo` crawls the bundled site into ./crawl. `npm run demo -- --serve` only serves it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { serveDemo } from './server.js';

const args = process.argv.slice(2);
// A fixed port where it is free, so that a second run finds the same URLs.
const site = await serveDemo(8642).catch(() => serveDemo());

if (args.includes('--serve')) {
  console.log(`The demo site is at ${site.url} until you press Ctrl-C.`);
} else {
  const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
  const command = ['crawl', site.url, '--assets', ...args];
  console.error(`$ rxcrawl ${command.join(' ')}`);
  const child = spawn(process.execPath, [cli, ...command], { stdio: 'inherit' });
  [process.exitCode] = (await once(child, 'close')) as [number];
  site.close();
  console.error(
    '\nNext, try: npx rxcrawl search oolong, npx rxcrawl duplicates or npx rxcrawl serve',
  );
}
