import fc from 'fast-check';
import { expect, test } from 'vitest';
import { start } from '../support/cli.js';
import { watchedShop } from '../support/watched-shop.js';

const place = fc.nat(20);
const edit = fc.tuple(fc.constantFrom('price', 'add', 'remove', 'move'), place, place);
const round = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 4 }),
  end: fc.constantFrom('whole', 'whole', 'refused', 'cut short', 'killed', 'killed in delivery'),
  after: fc.integer({ min: 1, max: 4 }),
});

test('the delivered changes, applied to the first records, give the export', async () => {
  const property = fc.asyncProperty(
    fc.array(round, { minLength: 3, maxLength: 5 }),
    async (rounds) => {
      const first = Array.from({ length: 10 }, (_, at) => [`T${at}`, '1']);
      const known = new Map(first);
      const { shop, cwd, hook, run, again, notifying } = await watchedShop(structuredClone(first));
      const { items } = shop;
      let serial = 10;
      for (const { edits, end, after } of rounds) {
        for (const [kind, ...places] of edits) {
          const [at, to] = places.map((each) => each % items.length);
          if (kind === 'price') items[at][1] = `${serial++}`;
          else if (kind === 'add') items.splice(at, 0, [`T${serial++}`, '1']);
          else if (kind === 'move') items.splice(to, 0, ...items.splice(at, 1));
          else if (items.length > 1) items.splice(at, 1);
        }
        hook.status = end === 'refused' ? 500 : 200;
        if (end.startsWith('killed')) {
          const { child, done } = start(notifying, { cwd });
          let left = after;
          if (end === 'killed') shop.onRequest = () => --left === 0 && child.kill('SIGKILL');
          else hook.onPost = () => child.kill('SIGKILL');
          await done;
        } else await again(...(end === 'cut short' ? ['--max-pages', `${after}`] : []));
      }
      hook.status = 200;
      expect((await again()).code).toBe(0);

      // A change may arrive twice, and each follows from the ones before it.
      for (const { key, before, after } of new Map(
        hook.changes().map((each) => [each.id, each]),
      ).values()) {
        expect(known.get(key), key).toBe(before?.price[0]);
        if (after) known.set(key, after.price[0]);
        else known.delete(key);
      }
      const exported = (await run('export', '--records')).lines();
      expect(new Map(exported.map(({ fields }) => [fields.sku[0], fields.price[0]]))).toEqual(
        known,
      );
      expect(known).toEqual(new Map(items));
    },
  );
  await fc.assert(property, {
    seed: 29,
    numRuns: Number(process.env.RUNS ?? 8),
    endOnFailure: true,
  });
}, 240_000);
