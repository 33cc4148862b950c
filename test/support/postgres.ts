import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export interface Postgres {
  /** With the password. */
  readonly url: string;
  /** The data folder. */
  readonly data: string;
  /** Drops every connection, and comes back on the same port with the same data. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

interface Setup {
  readonly durable?: boolean;
  /** To put in the data folder, such as `pg_hba.conf`. */
  readonly files?: Readonly<Record<string, string>>;
}

const DEBIAN = '/usr/lib/postgresql';

/** The folder of PostgreSQL's server programs, which Debian keeps off the PATH. */
export function findPostgres(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  return [
    ...versions.toSorted((a, b) => Number(b) - Number(a)).map((each) => join(DEBIAN, each, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
  ].find((dir) => ['initdb', 'pg_ctl'].every((program) => existsSync(join(dir, program))));
}

/** PostgreSQL refuses to run as root. */
export function account(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Waits for its input to end, which it does even if this process is killed, and then cleans up. */
const KEEPER = `trap '' INT TERM HUP; read -r _; "$1" stop -s -m immediate -D "$2/data"; rm -rf "$2"`;

/** Starts a throw-away server on loopback. Unless `durable`, it does not wait for the disk. */
export async function startPostgres({
  durable = false,
  files = {},
}: Setup = {}): Promise<Postgres> {
  const bin = findPostgres();
  if (!bin) throw new Error('PostgreSQL was not found');
  const owner = account();
  const home = mkdtempSync(join(tmpdir(), 'rxcrawl-postgres-'));
  const data = join(home, 'data');
  const password = `pw${randomBytes(9).toString('hex')}`;
  writeFileSync(join(home, 'password'), password, { mode: 0o600 });
  if (owner)
    for (const path of [home, join(home, 'password')]) chownSync(path, owner.uid, owner.gid);

  const setting = { ...owner, cwd: home, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const keeper = spawn('sh', ['-c', KEEPER, 'sh', join(bin, 'pg_ctl'), home], {
    ...setting,
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const cleanedUp = once(keeper, 'exit');
  const stop = async (): Promise<void> => {
    keeper.stdin.end();
    await cleanedUp;
    rmSync(home, { recursive: true, force: true });
  };
  const run = async (program: string, ...args: string[]): Promise<void> => {
    const child = spawn(join(bin, program), ['-D', data, ...args], {
      ...setting,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(`${program} ${args[0]} ended with ${code}`);
  };

  const port = await freePort();
  const options = `-h 127.0.0.1 -p ${port} -k '' -c fsync=${durable ? 'on' : 'off'}`;
  const control = (action: string): Promise<void> =>
    run('pg_ctl', action, '-w', '-m', 'fast', '-l', join(home, 'log'), '-o', options);
  try {
    await run('initdb', '-Urxcrawl', '-Ascram-sha-256', '--pwfile=password', '-EUTF8', '--no-sync');
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(data, name), text, { mode: 0o600 });
      if (owner) chownSync(join(data, name), owner.uid, owner.gid);
    }
    await control('start');
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url: `postgres://rxcrawl:${password}@127.0.0.1:${port}/postgres`,
    data,
    restart: () => control('restart'),
    stop,
  };
}
