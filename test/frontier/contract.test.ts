import { memoryFrontier, sqliteFrontier } from 'rxcrawl';
import { describe } from 'vitest';
import { carryingOnContract, frontierContract } from '../support/frontier-contract.js';
import { scratch } from '../support/scratch.js';

describe.each([
  ['memory', memoryFrontier],
  ['SQLite', () => sqliteFrontier(scratch())],
])('the %s frontier', (_name, newFrontier) => {
  frontierContract(newFrontier);
  carryingOnContract(newFrontier);
});
