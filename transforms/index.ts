export { accepterDataSource } from './accepter-data-source/index.js';
export { countToForEach } from './count-to-for-each/index.js';
export { fixPerpetualDiffs } from './fix-perpetual-diffs/index.js';
export { mergeProviderCopies } from './merge-provider-copies/index.js';
export { splitInlineRoutes } from './split-inline-routes/index.js';
export { stableBlockOrder } from './stable-block-order/index.js';
export { stableForEachKeys } from './stable-for-each-keys/index.js';
