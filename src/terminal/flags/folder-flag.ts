import { withDefault } from './flags.js';
import { text } from './values.js';

export const DIR_FLAG = withDefault('The crawl folder', text, './crawl', { alias: 'o' });
