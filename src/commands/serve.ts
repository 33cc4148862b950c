import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { firstValueFrom } from 'rxjs';
import { codeOf, FatalError, messageOf } from '../errors.js';
import { ServedFolder } from '../serve/served-folder.js';
import { crawlServer } from '../serve/server.js';
import { FollowedFolder } from '../store/followed-folder.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { DIR_FLAG, valuesOf, withDefault } from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { wholeNumber } from '../terminal/flags/values.js';
import { interrupt } from '../terminal/interrupt.js';
import { warn } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';
import { adviceFor } from '../terminal/summary/advice.js';

const ADDRESS = '127.0.0.1';

const FLAGS = {
  dir: DIR_FLAG,
  port: withDefault(`The port on ${ADDRESS}; 0 takes any free one`, wholeNumber(0, 65_535), '7927'),
};

export const command: Command = withSelectorFlags({
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'Show ./crawl, finished or still running'],
    ['--dir docs --port 0', 'Another folder, on any free port'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, port } = valuesOf(FLAGS, given.texts);
    const folder = new FollowedFolder(dir, () => new ServedFolder(dir, warn, adviceFor));
    const server = crawlServer(folder);
    try {
      const url = await listen(server, port);
      await Promise.all([firstValueFrom(interrupt().signal), print([`${url}\n`])]);
    } finally {
      server.close().closeAllConnections();
      await folder.close();
    }
  },
});

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, ADDRESS), 'listening');
    return `http://${ADDRESS}:${(server.address() as AddressInfo).port}/`;
  } catch (cause) {
    const reason = codeOf(cause) === 'EADDRINUSE' ? 'it is in use' : messageOf(cause);
    throw new FatalError(`cannot listen on port ${port}: ${reason}. --port 0 takes any free one`, {
      cause,
    });
  }
}
