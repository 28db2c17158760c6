/** Calls within calls, counted from a root. */
export const MAX_MODULE_DEPTH = 500;

/** Instances of one block, and instances of one module over all its deployments. */
export const MAX_INSTANCES = 50_000;
