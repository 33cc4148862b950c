import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { account, freePort } from './postgres.js';
import { findProgram, runServer, untilUp } from './program.js';

export const findPgBouncer = () => findProgram('pgbouncer', '/usr/sbin');

/** A pooler on loopback, in a mode and otherwise as it comes. */
export async function startPgBouncer(postgresUrl: string, mode = 'session') {
  const url = new URL(postgresUrl);
  const home = mkdtempSync(join(tmpdir(), 'rxcrawl-pgbouncer-'));
  const port = await freePort();
  chmodSync(home, 0o755);
  writeFileSync(join(home, 'users'), `"${url.username}" "${url.password}"\n`);
  writeFileSync(
    join(home, 'ini'),
    `[databases]\n* = host=${url.hostname} port=${url.port}\n[pgbouncer]\npool_mode = ${mode}
listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =
auth_type = scram-sha-256\nauth_file = users\n`,
  );
  const end = runServer([findPgBouncer()!, 'ini'], { ...account(), cwd: home });
  await untilUp(() => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(() => socket.destroy());
  });
  url.port = String(port);
  return { url: url.href, stop: () => end().then(() => rmSync(home, { recursive: true })) };
}
