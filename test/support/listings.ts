import { seededRandom } from './random.js';

const word = seededRandom('products');
const PRODUCTS = Array.from({ length: 30 }, () =>
  Array.from({ length: 30 }, () => `w${Math.floor(word() * 5000)}`).join(' '),
);

/** The descriptions on a listing page: 20 of the same 30 products, so any two pages overlap. */
export function listedProducts(page: number | string): string[] {
  const random = seededRandom(`listing ${page}`);
  return PRODUCTS.map((text) => ({ text, place: random() }))
    .sort((a, b) => a.place - b.place)
    .slice(0, 20)
    .map(({ text }) => text);
}
