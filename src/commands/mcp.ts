import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { FollowedLibrary } from '../mcp/followed-library.js';
import { mcpServer } from '../mcp/server.js';
import { FollowedFolder } from '../store/followed-folder.js';
import { defineCommand } from '../terminal/command.js';
import { DIR_FLAG } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';

export const command = defineCommand({
  flags: { dir: DIR_FLAG },
  examples: [['-o /path/to/crawl', 'The command to give an MCP client']],

  async run({ dir }, { io: { stdin, stdout }, signal, warn }) {
    const folder = new FollowedFolder(dir, () => new FollowedLibrary(dir, warn));
    try {
      await mcpServer(folder, moment).connect(new StdioServerTransport(stdin, stdout));
      await once(stdin, 'end', { signal });
    } finally {
      stdin.destroy();
      // Calls that have come in are answered first.
      await nextTurn();
      await folder.close();
    }
  },
});
