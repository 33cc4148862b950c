#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';

// Node makes a few errors for each request that nobody sees, and their stacks are costly.
if (!process.env.RXCRAWL_DEBUG) Error.stackTraceLimit = 0;

const { main } = await import('./main.js');
process.exitCode = await main(process.argv.slice(2), process, setFlagsFromString);
