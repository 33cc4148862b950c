// The ways in which a message leaves. Each rejects, with words that hold no secret, unless it has been taken.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { unescape } from 'node:querystring';
import type { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { firstValueFrom, timeout } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import { PageError } from '../errors.js';
import { isSuccess } from '../web/http/http.js';
import { nodeHttp } from '../web/http/node/adapter.js';
import { withoutCredentials } from '../web/url/url.js';

export type Channel = (json: string, signal: AbortSignal) => Promise<void>;

const TIME_LIMIT = 60_000;
/** Chat services take about a message a second, and say how long to wait. */
const [MAX_WAITS, MAX_WAIT] = [3, 30];

export const webhook =
  (address: URL): Channel =>
  async (json, signal) => {
    const { http, close } = nodeHttp();
    const login = Buffer.from(unescape(`${address.username}:${address.password}`)).toString(
      'base64',
    );
    const headers = {
      'content-type': 'application/json',
      'user-agent': DEFAULTS.userAgent,
      ...(address.username + address.password && { authorization: `Basic ${login}` }),
    };
    const request = {
      url: withoutCredentials(address.href),
      method: 'POST',
      headers,
      body: Buffer.from(json),
      maxSize: Infinity,
      firstBytes: 0,
    } as const;
    signal.addEventListener('abort', close);
    try {
      for (let waits = 0; ; waits++) {
        const { status, headers: said } = await firstValueFrom(
          http(request).pipe(timeout(TIME_LIMIT)),
        ).catch((error: unknown) => {
          throw new Error(
            `there was no answer (${error instanceof PageError ? error.kind : 'timeout'})`,
          );
        });
        if (isSuccess(status)) return;
        const wait = status === 429 && waits < MAX_WAITS ? Number(said['retry-after']) : NaN;
        if (!(wait <= MAX_WAIT)) throw new Error(`the answer was ${status}`);
        await setTimeout(wait * 1000, undefined, { signal });
      }
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  };

/** The command gets the message on standard input only, so nothing that a page says is ever read by a shell. */
export const shellCommand =
  (command: string, output: Writable): Channel =>
  async (json, signal) => {
    const child = spawn(command, { shell: true, signal, timeout: TIME_LIMIT });
    // A command may well end without reading all of it.
    child.stdin.on('error', () => {}).end(`${json}\n`);
    const streams = [child.stdout, child.stderr];
    for (const stream of streams) stream.pipe(output, { end: false });
    const [code] = (await once(child, 'exit')) as [number | null];
    // What it has left running may hold its output open.
    await Promise.race([once(child, 'close'), setTimeout(100)]);
    for (const stream of streams) stream.destroy();
    if (code !== 0)
      throw new Error(
        code === null
          ? `it was killed, or ran for over ${TIME_LIMIT / 1000} s`
          : `it exited with ${code}`,
      );
  };
