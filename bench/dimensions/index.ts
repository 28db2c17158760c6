import { CODE } from './code.js';
import { DEPLOYMENTS } from './deployments.js';
import type { Dimension } from './dimension.js';
import { SECRETS } from './secrets.js';
import { STATES } from './states.js';
import { TRANSFORMS } from './transforms.js';

export const DIMENSIONS: ReadonlyMap<string, Dimension> = new Map(
  Object.entries({ ...CODE, ...DEPLOYMENTS, ...STATES, ...SECRETS, ...TRANSFORMS }),
);
