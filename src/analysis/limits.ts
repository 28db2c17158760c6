/** Calls within calls, counted from a root. */
export const MAX_MODULE_DEPTH = 500;

/** Instances of one block, and instances of one module over all its deployments. */
export const MAX_INSTANCES = 50_000;

/** The roots that lie beside variable files, times the files that one of them may use. Past it, the files are pooled. */
export const MAX_SHARED_ENVIRONMENTS = 10_000;
