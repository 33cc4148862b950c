import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Pdf } from '../../text/pdf-content.js';
import type { Channel } from './reader-worker.js';

const MAX_SECONDS = 30;
/** The limit on a machine so busy that the process does not get those seconds of a core. */
const MAX_WAIT_SECONDS = 120;
const MAX_MEGABYTES = 1024;
const LOOK_EVERY = 50;

/** A PDF passed a limit that the rest of the process counts towards, so another try may succeed. */
export class SlowPdfError extends Error {}

let reader: (Channel & { readonly worker: Worker }) | undefined;

function startReader(): NonNullable<typeof reader> {
  const { port1, port2 } = new MessageChannel();
  const isAnswered = new Int32Array(new SharedArrayBuffer(4));
  const workerData: Channel = { port: port2, isAnswered };
  const worker = new Worker(new URL('reader-worker.js', import.meta.url), {
    workerData,
    transferList: [port2],
    execArgv: [],
  });
  worker.on('error', () => (reader = undefined)).unref();
  return { worker, port: port1, isAnswered };
}

/**
 * Reads a PDF's text, or throws why it cannot. A small file can hold endless work, so that is done on
 * a thread that can be stopped. The caller waits for it, just as it would for HTML to be parsed.
 */
export function readPdf(bytes: Uint8Array): Pdf {
  const { worker, port, isAnswered } = (reader ??= startReader());
  const [began, usedBefore] = [performance.now(), process.cpuUsage()];
  // A limit on the thread's heap would miss the buffers that streams are unpacked into.
  const ceiling = process.memoryUsage.rss() + MAX_MEGABYTES * 2 ** 20;
  Atomics.store(isAnswered, 0, 0);
  const own = new Uint8Array(bytes);
  worker.postMessage(own, [own.buffer]);

  while (Atomics.wait(isAnswered, 0, 0, LOOK_EVERY) === 'timed-out') {
    const waited = (performance.now() - began) / 1000;
    const worked = process.cpuUsage(usedBefore).user / 1e6;
    const isLate = Math.min(waited, worked) > MAX_SECONDS || waited > MAX_WAIT_SECONDS;
    if (!isLate && process.memoryUsage.rss() < ceiling) continue;
    void worker.terminate();
    reader = undefined;
    throw new SlowPdfError(
      `it takes over ${isLate ? `${MAX_SECONDS} s` : `${MAX_MEGABYTES} MB`} to read, the limit for a PDF`,
    );
  }
  const answer = receiveMessageOnPort(port)?.message as Pdf | string;
  if (typeof answer === 'string') throw new Error(answer);
  return answer;
}
