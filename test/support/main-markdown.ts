import { mainContent, wholeMarkdown } from '../../src/text/main-text/index.js';

export const mainMarkdown = (...args: Parameters<typeof mainContent>): string =>
  wholeMarkdown(mainContent(...args));
