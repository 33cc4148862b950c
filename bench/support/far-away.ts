import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A way to a server on loopback that adds `roundTrip` ms, half in each direction. */
export async function farAway(
  url: string,
  roundTrip: number,
): Promise<{ url: string; close: () => void }> {
  const address = new URL(url);
  const { port, hostname } = address;
  const forward = (from: Socket, to: Socket): void => {
    // Timers of one length fire in the order that they were set.
    from.setNoDelay().on('data', (data) => setTimeout(() => to.write(data), roundTrip / 2));
    from.on('error', () => {}).on('close', () => setTimeout(() => to.end(), roundTrip / 2));
  };
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address.port = String((server.address() as AddressInfo).port);
  return { url: address.href, close: () => void server.close() };
}
