import fc from 'fast-check';
import { beforeEach } from 'vitest';
import { running } from './loopback.js';

beforeEach((context) => void (running.test = context));

// Node makes a few errors for each request, and vitest would have each collect 100 frames.
Error.stackTraceLimit = 10;

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

// Node reads these certificates at every start, which would be a tenth of a command's time.
delete process.env.NODE_EXTRA_CA_CERTS;

// Tests talk to loopback only, whatever proxy the machine is set up with.
for (const name of Object.keys(process.env)) {
  if (/^(npm_config_)?((https?|all|no)_)?proxy$/i.test(name)) delete process.env[name];
}
