import { FatalError } from '../../errors.js';
import type { Frontier } from '../frontier.js';

export interface ClusterOptions {
  /** Which of the database's crawls to start or join. By default, `default`. */
  readonly name?: string;
  /** How long a silent worker keeps its hosts, in ms. By default, 15 s. */
  readonly lockDuration?: number;
}

/** A frontier in PostgreSQL, which any number of processes share. */
export function clusterFrontier(_url: string, _options: ClusterOptions = {}): Frontier {
  return {
    open() {
      throw new FatalError('the cluster frontier is not written yet');
    },
  };
}
