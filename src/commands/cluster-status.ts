import { clusterStatusText } from '../report/cluster.js';
import { print } from '../report/output.js';
import { toJson } from '../report/terminal.js';
import { placeLabel, withCluster, type ClusterPlace } from '../store/cluster/crawls.js';
import { clusterStatusOf } from '../store/cluster/status.js';

export async function printStatus(place: ClusterPlace, format: 'text' | 'json'): Promise<void> {
  const status = await withCluster(place, (pool) => clusterStatusOf(pool, place));
  await print([
    format === 'json' ? `${toJson(status)}\n` : clusterStatusText(placeLabel(place), status),
  ]);
}
