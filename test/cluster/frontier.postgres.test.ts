import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe } from 'vitest';
import { clusterFrontier } from '../../src/cluster/cluster-frontier.js';
import { carryingOnContract, frontierContract } from '../support/frontier-contract.js';
import { startPostgres, type Postgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres.stop());

describe('clusterFrontier', () => {
  const newFrontier = () => clusterFrontier(postgres.url, { name: randomUUID() });
  frontierContract(newFrontier);
  carryingOnContract(newFrontier);
});
