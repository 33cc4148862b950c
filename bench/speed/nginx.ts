// Serves a folder on loopback, and tells from the access log what was fetched.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { withScratch } from './scratch.js';

export interface Hit {
  readonly status: number;
  readonly isHtml: boolean;
  readonly path: string;
}

const configuration = (root: string, port: number): string => `
  daemon off;
  master_process off;
  pid nginx.pid;
  events { worker_connections 4096; }
  http {
    types { text/html html htm; image/svg+xml svg; text/css css; text/javascript js; }
    default_type application/octet-stream;
    ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path temp;`).join(' ')}
    log_format hits '$status\\t$sent_http_content_type\\t$request_uri';
    access_log access.log hits;
    log_not_found off;
    sendfile on;
    keepalive_requests 1000000;
    server { listen 127.0.0.1:${port}; root ${JSON.stringify(root)}; }
  }`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function readLog(file: string): Hit[] {
  const lines = fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => {
    const [status, type, path] = line.split('\t');
    return { status: Number(status), isHtml: type === 'text/html', path: unescape(path!) };
  });
}

/** Runs `use` against a new nginx, which stops after `lifetime` seconds at the latest. */
export const served = <T>(
  root: string,
  lifetime: number,
  use: (origin: string) => Promise<T>,
): Promise<[T, Hit[]]> =>
  withScratch(async (dir) => {
    const port = await freePort();
    fs.writeFileSync(join(dir, 'nginx.conf'), configuration(root, port));
    const command = ['nginx', '-p', dir, '-c', 'nginx.conf', '-e', 'stderr'];
    const nginx = spawn('timeout', ['--foreground', String(lifetime), ...command], {
      stdio: ['ignore', 'ignore', 'pipe'],
      env: { PATH: `${process.env.PATH}:/usr/sbin` },
    });
    const ended = Promise.all([text(nginx.stderr), once(nginx, 'close')]);
    let result: T;
    try {
      // It writes this file once it listens.
      while (!fs.existsSync(join(dir, 'nginx.pid'))) {
        if (nginx.exitCode !== null || nginx.signalCode !== null) {
          throw new Error(`nginx did not start (apt-get install nginx): ${(await ended)[0]}`);
        }
        await sleep(20);
      }
      result = await use(`http://127.0.0.1:${port}`);
    } finally {
      nginx.kill();
      await ended;
    }
    return [result, readLog(join(dir, 'access.log'))];
  });
