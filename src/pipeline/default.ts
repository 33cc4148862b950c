import { pipe, type OperatorFunction } from 'rxjs';
import { extractLinks } from '../operators/extract-links.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { Page, Task } from '../operators/task.js';
import type { Link } from '../web/url/link.js';

export type LinkedPage = Page & { readonly links: readonly Link[] };

export const fetchAndExtract: OperatorFunction<Task, unknown> = pipe(fetchPage(), extractLinks());
