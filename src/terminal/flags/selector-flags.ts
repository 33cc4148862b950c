import { holdsCrawl } from '../../store/folder.js';
import { storeSelectors } from '../../store/selectors.js';
import { checkSelector, type TextOptions } from '../../text/main-text/selectors.js';
import { defineCommand, type Command } from '../command.js';
import { repeated, type DIR_FLAG, type Values } from './flags.js';

const selector = (text: string): string => checkSelector(text.trim());

export const SELECTOR_FLAGS = {
  content: repeated('CSS selector of where the main text is', selector),
  drop: repeated('CSS selector of what to leave out of the main text', selector),
};

/** A flag that is not given is undefined, and keeps the stored selector. Given as '', it clears that. */
export function selectorsOf({ content, drop }: Values<typeof SELECTOR_FLAGS>): TextOptions {
  const list = (all: string[]): string | undefined =>
    all.length > 0 ? all.filter(Boolean).join(', ') : undefined;
  return { content: list(content), drop: list(drop) };
}

/** A command that reads a crawl folder's main texts. It gets `--content` and `--drop`, which the folder remembers. */
export const defineTextCommand = <F extends { dir: typeof DIR_FLAG }>(
  command: Command<F>,
): Command =>
  defineCommand({
    ...command,
    flags: { ...command.flags, ...SELECTOR_FLAGS },
    run(flags, terminal, given) {
      const { dir, content, drop } = flags as Values<typeof SELECTOR_FLAGS> & { dir: string };
      if (content.length + drop.length > 0 && holdsCrawl(dir))
        storeSelectors(dir, selectorsOf({ content, drop }));
      return command.run(flags, terminal, given);
    },
  });
