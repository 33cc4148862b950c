import { createHash } from 'node:crypto';
import { UsageError } from '../../errors.js';
import { interruption, type Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { noteOf } from '../../store/notes.js';
import { classifierOf, withTitle, type Classifier } from '../../text/bayes/classifier.js';
import { checkModel, type Model } from '../../text/bayes/model.js';
import { Threads } from '../../threads.js';
import type { TitledText } from '../page-at.js';
import type { jobs } from './training-worker.js';

interface CategoryCount {
  readonly category: string;
  readonly pages: number;
  /** The mean over those pages. */
  readonly confidence: number;
}

export interface CategoryCounts {
  /** Those that have pages, the largest first. */
  readonly categories: readonly CategoryCount[];
  readonly withoutText: number;
}

/** Each library's classifier is kept, since a model can take a second to load and is needed after each batch. */
const loaded = new WeakMap<Database, { hash: string; classify: Classifier }>();

/** Stages a category for each page that has text and none yet, if the library has a model. */
export function* categorize(db: Database): Steps {
  const hash = noteOf(db, 'model-hash');
  if (hash === undefined) return;
  const pending = `SELECT id FROM documents JOIN texts USING (id) WHERE category IS NULL AND text <> ''`;
  // All ids are read first, since the updates change the index that the query walks.
  for (const id of db.ids(pending)) {
    const page = db.get<TitledText>(
      'SELECT title, text FROM documents JOIN texts USING (id) WHERE id = ?',
      id,
    );
    if (!page) continue;
    const { category, confidence } = storedClassifier(db, hash)(withTitle(page.title, page.text));
    db.stage(
      'UPDATE documents SET category = ?, confidence = ? WHERE id = ?',
      category,
      confidence,
      id,
    );
    yield;
  }
}

/** Makes this the library's model and gives every page its category, all in one commit. */
export function* applyModel(db: Database, model: Model): Steps {
  const json = JSON.stringify(model);
  const hash = createHash('sha256').update(json).digest('hex');
  db.stage(`REPLACE INTO notes VALUES ('model', ?), ('model-hash', ?)`, json, hash);
  db.stage('UPDATE documents SET category = NULL, confidence = NULL WHERE category IS NOT NULL');
  loaded.set(db, { hash, classify: classifierOf(model) });
  yield* categorize(db);
  db.commit();
}

export function countCategories(db: Database): CategoryCounts {
  return {
    categories: db.all<CategoryCount>(
      `SELECT category, count(*) AS pages, round(avg(confidence), 4) AS confidence FROM documents
       WHERE category IS NOT NULL GROUP BY category ORDER BY pages DESC, category`,
    ),
    withoutText: db.value<number>('SELECT count(*) FROM documents WHERE category IS NULL') ?? 0,
  };
}

/** The categories that pages have. Refuses a library that has none. */
export function categoriesIn(library: Database): string[] {
  const sql = 'SELECT DISTINCT category FROM documents WHERE category NOT NULL';
  const categories = [...library.values<string>(sql)];
  if (categories.length > 0) return categories;
  throw new UsageError('no page has a category yet; run "rxcrawl classify" first');
}

function storedClassifier(db: Database, hash: string): Classifier {
  const known = loaded.get(db);
  if (known?.hash === hash) return known.classify;
  const json = noteOf(db, 'model') ?? 'null';
  const classify = classifierOf(checkModel(JSON.parse(json), `the model in ${db.path}`));
  loaded.set(db, { hash, classify });
  return classify;
}

type Train = typeof jobs.train;

/** Trains on another thread, so that this one is free to see Ctrl-C. */
export async function trainInterruptibly(job: Parameters<Train>[0]): Promise<ReturnType<Train>> {
  const { signal } = interruption;
  const thread = new Threads<typeof jobs>(() => new URL('training-worker.js', import.meta.url));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => void thread.end());
  return thread.run('train', job).finally(() => thread.end());
}
