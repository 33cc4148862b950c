import { names } from '../html/characters.js';

/** Elements that start a new line. */
export const BLOCK = names(`address article aside blockquote body caption center dd details dialog
  dir div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li
  listing main menu nav ol p pre section summary table tbody td tfoot th thead tr ul xmp`);
export const HEADING = names('h1 h2 h3 h4 h5 h6');
export const CELL = names('td th');
export const LIST = names('ul ol menu dir');
/** Elements whose content is not shown as text. */
export const SILENT = names(`script style template title svg select textarea iframe canvas audio
  video noembed noframes datalist rt rp`);

/** The attribute that marks what the user has named as the content. */
export const CHOSEN = 'data-rxcrawl-content';
