import type { Element } from '../element.js';

/** A way in which pages write something. It applies to elements with the tag, role or class. */
export interface Convention {
  readonly tags?: ReadonlySet<string>;
  readonly roles?: ReadonlySet<string>;
  readonly classes?: RegExp;
  /** Runs after the conventions of everything inside the element and after it. */
  readonly rewrite: (element: Element) => void;
}

// Conventions leave these attributes for the later steps. Each starts with a space, which no page's attribute can.

/** On a code block: the name of its language. */
export const LANGUAGE = ' language';
/** On a box that is set apart from the text: its kind, such as `Warning`, or ''. */
export const CALLOUT = ' callout';
/** On the title of a callout, and the label of a tab. */
export const TITLE = ' title';
/** On a heading or term that has a permalink: the id that it points to. */
export const PERMALINK = ' permalink';
