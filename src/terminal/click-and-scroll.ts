import type { RenderOptions } from '../web/browser/options.js';
import { MARKED_AS_ACTION } from '../web/html/action-marks.js';

/** The most clicks or scrolls on one page. */
const MAX_ROUNDS = 100;
/** The share of the tab's time that may go on them. The rest is for the last one to take effect. */
const SHARE_OF_TIME = 0.7;
/** A page has stopped growing when it has neither grown nor had a request under way for this long. */
const QUIET = 1000;
const LOOK_EVERY = 50;

type Act = NonNullable<RenderOptions['act']>;

// Scripts that run in the tab. They are text, as this project is compiled without the DOM's types.
const SIZE = `document.documentElement.scrollHeight + document.documentElement.textContent.length`;
const SCROLL = `[document.scrollingElement, ...document.querySelectorAll('*')]
  .filter((box) => box && box.scrollHeight > box.clientHeight + 100)
  .forEach((box) => box.scrollTo({ top: box.scrollHeight, behavior: 'instant' }))`;
/** A click that would take the tab to another page leaves a link to that page instead. */
const STAY = `navigation.addEventListener('navigate', (event) => {
  if (event.destination.sameDocument || !event.cancelable) return;
  event.preventDefault();
  if (event.formData || event.navigationType === 'reload') return;
  document.body.append(Object.assign(document.createElement('a'), { href: event.destination.url, hidden: true }));
})`;
/** Clicks every visible match that is no action. A link's own navigation is prevented, as it would take the tab away from the page. */
const clickOn = (css: string): string => `(() => {
  const stay = (event) => event.target.closest('a[href]') && event.preventDefault();
  addEventListener('click', stay);
  const shown = [...document.querySelectorAll(${JSON.stringify(css)})].filter((each) => !each.disabled && !each.closest(${JSON.stringify(MARKED_AS_ACTION)}) && each.getClientRects().length > 0);
  shown.forEach((each) => each.click());
  removeEventListener('click', stay);
  return shown.length > 0;
})()`;

interface Actions {
  /** A CSS selector. */
  readonly click?: string;
  readonly scroll: boolean;
  /** The time that the tab has for the whole page. */
  readonly timeout: number;
  /** Is told of a page that was left while it still grew. */
  readonly warn: (message: string) => void;
}

/** Clicks what matches, scrolls to the end, or both, until the page stops growing. */
export const untilGrown =
  ({ click, scroll, timeout, warn }: Actions): Act =>
  async (tab) => {
    const deadline = performance.now() + SHARE_OF_TIME * timeout;
    let requests = 0;
    tab.on('request', () => requests++);
    tab.on('requestfinished', () => requests--).on('requestfailed', () => requests--);

    async function grows(from: number): Promise<boolean> {
      for (let quiet = 0; quiet < QUIET && performance.now() < deadline;) {
        await tab.waitForTimeout(LOOK_EVERY);
        const hasGrown = (await tab.evaluate<number>(SIZE)) > from;
        if (hasGrown && requests <= 0) return true;
        quiet = requests > 0 && !hasGrown ? 0 : quiet + LOOK_EVERY;
      }
      return (await tab.evaluate<number>(SIZE)) > from;
    }

    if (click !== undefined) await tab.evaluate(STAY);
    let round = 0;
    for (; round < MAX_ROUNDS && performance.now() < deadline; round++) {
      const size = await tab.evaluate<number>(SIZE);
      if (scroll) await tab.evaluate(SCROLL);
      const hasClicked = click !== undefined && (await tab.evaluate<boolean>(clickOn(click)));
      if (!(scroll || hasClicked)) return;
      // A wait that the deadline cut short does not show that the page has stopped.
      if (!(await grows(size)) && (requests <= 0 || performance.now() < deadline)) return;
    }
    const limit =
      round < MAX_ROUNDS
        ? 'when its time ran out (see --timeout)'
        : `after ${MAX_ROUNDS} rounds, the limit`;
    warn(`${tab.url()} was still growing ${limit}. The rest of it is left out`);
  };
