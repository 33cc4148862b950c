import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGzip, gzip, gzipSync } from 'node:zlib';
import { defer, map, type Observable } from 'rxjs';
import { PageError } from '../../errors.js';
import type { BodyStore, StoredBody } from '../../store/body-store.js';
import { fileNameOf } from '../../store/file-name.js';
import type { Body } from '../../web/http/body.js';

/** pg reads a value as one string of hex, and a string holds 512 MiB. */
const MAX_PACKED = 250 * 2 ** 20;

/** Up to here, handing a body to another thread costs more than compressing it. */
const SMALL = 8192;

async function pack(body: Body): Promise<Buffer> {
  if (body.spool) return pipeline(body.stream(), createGzip(), buffer);
  return body.size <= SMALL ? gzipSync(body.bytes()) : promisify(gzip)(body.bytes());
}

/** Compresses bodies, and has them ready for the commit of their outcomes. */
export class PackedBodies implements BodyStore {
  readonly keepsOnePerUrl = true;
  private readonly packed = new Map<string, Buffer>();

  save({ url, contentType, body, variant }: StoredBody): Observable<string> {
    return defer(() => pack(body)).pipe(
      map((bytes) => {
        if (bytes.length > MAX_PACKED) {
          throw new PageError('too-large', 'a cluster keeps no body over 250 MiB, compressed');
        }
        const name = `pages/${fileNameOf(url, contentType, variant)}`;
        this.packed.set(name, bytes);
        return name;
      }),
    );
  }

  /** `isShared`: a task with another key is at the same URL, and may have saved under this name. */
  take(name: string, isShared: boolean): Buffer | undefined {
    const bytes = this.packed.get(name);
    if (!isShared) this.packed.delete(name);
    return bytes;
  }
}
