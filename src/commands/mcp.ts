import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { FollowedLibrary } from '../mcp/followed-library.js';
import { addOnlineTools } from '../mcp/online.js';
import { mcpServer } from '../mcp/server.js';
import { holdsCrawl } from '../store/folder.js';
import { FollowedFolder } from '../store/followed-folder.js';
import { agentWeb } from '../terminal/agent-web.js';
import { defineCommand } from '../terminal/command.js';
import { FETCH_FLAGS } from '../terminal/flags/crawl-flags.js';
import { DIR_FLAG, toggle } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';

export const command = defineCommand({
  flags: {
    dir: DIR_FLAG,
    online: toggle('Let the agent fetch pages and crawl sites, under the flags below'),
    ...FETCH_FLAGS,
  },
  examples: [
    ['-o /path/to/crawl', 'The command to give an MCP client'],
    ['-o /path/to/crawl --online', 'Let it bring its own pages'],
  ],

  async run({ dir, online }, terminal, { texts }) {
    const { signal, warn } = terminal;
    const { stdin, stdout } = terminal.io;
    let folder: FollowedFolder<FollowedLibrary> | undefined;
    const current = (): FollowedLibrary =>
      (folder ??= new FollowedFolder(dir, () => new FollowedLibrary(dir, warn))).current();
    // Online, the folder may be yet to come.
    if (!online || holdsCrawl(dir)) current();
    const server = mcpServer(current, moment);
    const endCalls = online
      ? addOnlineTools(server, agentWeb(dir, texts, terminal), current, signal)
      : undefined;
    try {
      await server.connect(new StdioServerTransport(stdin, stdout));
      await once(stdin, 'end', { signal });
    } finally {
      stdin.destroy();
      // Calls that have come in are answered first.
      await nextTurn();
      await endCalls?.();
      await folder?.close();
    }
  },
});
