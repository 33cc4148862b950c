import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** What chardetng-wasm exports. Its own wrapper imports the WASM as a module, which Node 20 cannot. */
interface Detector {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly __wbindgen_malloc: (size: number) => number;
  readonly __wbindgen_free: (at: number, size: number) => void;
  /** Frees the bytes, and writes where its answer lies and how long it is to `result`. */
  readonly detect: (result: number, at: number, size: number) => void;
}

// This project is compiled without the DOM's types, which hold these.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Detector };
};

let detector: Detector | undefined;
/** Several steps decode the same body, and a guess costs more than any of them. */
const guesses = new WeakMap<Uint8Array, string>();

function load(): Detector {
  const file = createRequire(import.meta.url).resolve('chardetng-wasm/dist/chardetng_wasm_bg.wasm');
  const imports = { './chardetng_wasm_bg.js': { __wbindgen_throw() {} } };
  return new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file)), imports).exports;
}

/** The name of the encoding that chardetng, Firefox's detector, takes the bytes to be in. */
export function guessEncoding(bytes: Uint8Array): string {
  if (guesses.has(bytes)) return guesses.get(bytes)!;
  const {
    memory,
    detect,
    __wbindgen_malloc: malloc,
    __wbindgen_free: free,
  } = (detector ??= load());
  const [result, input] = [malloc(8), malloc(bytes.length)];
  new Uint8Array(memory.buffer).set(bytes, input);
  detect(result, input, bytes.length);
  const [at = 0, size = 0] = new Uint32Array(memory.buffer, result, 2);
  const name = Buffer.from(memory.buffer, at, size).toString();
  free(at, size);
  free(result, 8);
  guesses.set(bytes, name);
  return name;
}
