import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.js';
import { streamToFile } from '../../export/destination.js';
import { checkModel, MODEL_FORMAT, type Model } from '../../text/bayes/model.js';
import type { Flag } from '../flags/flags.js';
import { text } from '../flags/values.js';
import { readUserText } from './user-file.js';

export const modelFlag = (describe: string): Flag<string> => ({
  describe: `${describe} (required)`,
  takes: 'one',
  read: (texts) => text(texts.at(-1) ?? ''),
});

export function readModel(path: string): Model {
  const content = readUserText(path);
  let json: unknown;
  try {
    json = JSON.parse(content);
  } catch {
    throw new UsageError(`${path} is not a model that "rxcrawl train" wrote: it is not valid JSON`);
  }
  return checkModel(json, path);
}

/** A slip such as `--model examples.csv` must not cost the user a file. */
export function refuseOtherFile(path: string): void {
  const content = existsSync(path) ? readUserText(path) : '';
  if (content !== '' && !content.includes(`"${MODEL_FORMAT}"`)) {
    throw new UsageError(`--model: ${path} exists and is not a model. Name another file`);
  }
}

export const writeModel = (path: string, model: Model): Promise<void> =>
  streamToFile(path, [`${JSON.stringify(model)}\n`]);
