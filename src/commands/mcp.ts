import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { interruption } from '../interruption.js';
import { FollowedLibrary } from '../mcp/followed-library.js';
import { mcpServer } from '../mcp/server.js';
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
    const library = new FollowedLibrary(dir, warn);
    try {
      await mcpServer(library, moment).connect(new StdioServerTransport());
      await once(process.stdin, 'end', { signal: interruption.signal });
    } finally {
      process.stdin.destroy();
      await library.close();
    }
  },
};
