/** As in package.json, which a test holds it to. A program that bundles rxcrawl has another there. */
export const version = '0.2.0';
