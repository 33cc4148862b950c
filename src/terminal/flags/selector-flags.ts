import { holdsCrawl } from '../../store/folder.js';
import { storeSelectors } from '../../store/selectors.js';
import { checkSelector, type TextOptions } from '../../text/main-text/selectors.js';
import type { Command } from '../command.js';
import { DIR_FLAG, repeated, valuesOf, type Texts } from './flags.js';

const selector = (text: string): string => checkSelector(text.trim());

export const SELECTOR_FLAGS = {
  content: repeated('CSS selector of where the main text is', selector),
  drop: repeated('CSS selector of what to leave out of the main text', selector),
};

/** A flag that is not given is undefined, and keeps the stored selector. Given as '', it clears that. */
export function selectorsOf(texts: Texts): TextOptions {
  const { content, drop } = valuesOf(SELECTOR_FLAGS, texts);
  const list = (all: string[]): string | undefined =>
    all.length > 0 ? all.filter(Boolean).join(', ') : undefined;
  return { content: list(content), drop: list(drop) };
}

/** Gives a command on a crawl folder `--content` and `--drop`, which the folder remembers. */
export const withSelectorFlags = (command: Command): Command => ({
  ...command,
  flags: { ...command.flags, ...SELECTOR_FLAGS },
  run(given) {
    const { dir } = valuesOf({ dir: DIR_FLAG }, given.texts);
    const selectors = selectorsOf(given.texts);
    const isGiven = selectors.content !== undefined || selectors.drop !== undefined;
    if (isGiven && holdsCrawl(dir)) storeSelectors(dir, selectors);
    return command.run(given);
  },
});
