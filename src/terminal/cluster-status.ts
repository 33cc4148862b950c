import { clusterStatusText } from '../cluster/report.js';
import { print } from './output/output.js';
import { toJson } from '../text/format/printable.js';
import { placeLabel, withCluster, type ClusterPlace } from '../cluster/database/crawls.js';
import { clusterStatusOf } from '../cluster/status.js';

export async function printStatus(place: ClusterPlace, format: 'text' | 'json'): Promise<void> {
  const status = await withCluster(place, (pool) => clusterStatusOf(pool, place));
  await print([
    format === 'json' ? `${toJson(status)}\n` : clusterStatusText(placeLabel(place), status),
  ]);
}
