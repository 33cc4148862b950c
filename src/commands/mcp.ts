import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { interruption } from '../interruption.js';
import { FollowedLibrary } from '../mcp/followed-library.js';
import { mcpServer } from '../mcp/server.js';
import { FollowedFolder } from '../store/followed-folder.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { DIR_FLAG, valuesOf } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';
import { warn } from '../terminal/output/messages.js';

const FLAGS = { dir: DIR_FLAG };

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [['-o /path/to/crawl', 'The command to give an MCP client']],

  async run(given) {
    refuseWords(given);
    const { dir } = valuesOf(FLAGS, given.texts);
    const folder = new FollowedFolder(dir, () => new FollowedLibrary(dir, warn));
    try {
      await mcpServer(folder, moment).connect(new StdioServerTransport());
      await once(process.stdin, 'end', { signal: interruption.signal });
    } finally {
      process.stdin.destroy();
      // Calls that have come in are answered first.
      await nextTurn();
      await folder.close();
    }
  },
};
