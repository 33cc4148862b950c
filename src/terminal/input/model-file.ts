import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { diskError, UsageError } from '../../errors.js';
import { moveFile } from '../../store/write-whole.js';
import { checkModel, MODEL_FORMAT, type Model } from '../../text/bayes/model.js';
import type { Flag } from '../flags/flags.js';
import { readUserText } from './user-file.js';
import { text } from '../flags/values.js';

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

/** An earlier model stays whole until the new one is. */
export function writeModel(path: string, model: Model): void {
  const temp = `${path}.partial-${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(temp, `${JSON.stringify(model)}\n`, { flush: true });
    moveFile(temp, path);
  } catch (error) {
    if (existsSync(temp)) rmSync(temp);
    throw diskError(path, error);
  }
}
