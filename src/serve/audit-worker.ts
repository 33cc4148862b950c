import { audit, type Audit } from '../audit/audit.js';
import { Site } from '../audit/site.js';
import { messageOf } from '../errors.js';
import { openReadOnly } from '../store/read-only.js';
import { savedPagesOf } from '../store/saved-pages.js';

// The process that `Auditor` starts. It sends back one audit, or the reason why that failed.

async function auditOf(dir: string, crawlFile: string): Promise<Audit> {
  const db = openReadOnly(crawlFile);
  try {
    return await audit(new Site(db, savedPagesOf(dir, db, 'main')), undefined, [], () => {});
  } finally {
    db.close();
  }
}

const [dir = '', crawlFile = ''] = process.argv.slice(2);
process.send?.(await auditOf(dir, crawlFile).catch(messageOf), () => process.disconnect?.());
