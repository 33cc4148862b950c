import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { firstValueFrom } from 'rxjs';
import { codeOf, FatalError, messageOf } from '../errors.js';
import { ServedFolder } from '../serve/served-folder.js';
import { crawlServer } from '../serve/server.js';
import { FollowedFolder } from '../store/followed-folder.js';
import { DIR_FLAG, withDefault } from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { wholeNumber } from '../terminal/flags/values.js';
import { REMEDIES } from '../terminal/hints.js';
import { adviceFor } from '../terminal/summary/advice.js';

const ADDRESS = '127.0.0.1';

export const command = defineTextCommand({
  flags: {
    dir: DIR_FLAG,
    port: withDefault(
      `The port on ${ADDRESS}; 0 takes any free one`,
      wholeNumber(0, 65_535),
      '7927',
    ),
  },
  examples: [
    ['', 'Show ./crawl, finished or still running'],
    ['--dir docs --port 0', 'Another folder, on any free port'],
  ],

  async run({ dir, port }, terminal) {
    const wording = { adviceFor, remedies: REMEDIES };
    const folder = new FollowedFolder(dir, () => new ServedFolder(dir, terminal.warn, wording));
    const server = crawlServer(folder);
    try {
      const url = await listen(server, port);
      await Promise.all([firstValueFrom(terminal.stop), terminal.print([`${url}\n`])]);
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
