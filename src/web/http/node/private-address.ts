import ipaddr from 'ipaddr.js';

const PUBLIC_RANGES = new Set(['unicast', 'as112', 'as112v6', 'amt']);
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** IPv6 ranges that carry an IPv4 address right after their prefix: mapped, SIIT, NAT64, 6to4. */
const CARRIERS = ['::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96', '2002::/16'].map((range) =>
  ipaddr.IPv6.parseCIDR(range),
);

/** True for every address that is not one of the public internet. */
export function isPrivateAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return true;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv6) {
    const carrier = CARRIERS.find((range) => address.match(range));
    if (carrier) {
      const start = carrier[1] / 8;
      const carried = address.toByteArray().slice(start, start + 4);
      return isPrivateAddress(carried.join('.'));
    }
    if (!address.match(GLOBAL_IPV6)) return true;
  }
  return !PUBLIC_RANGES.has(address.range());
}
