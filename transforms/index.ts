export { fixPerpetualDiffs } from './fix-perpetual-diffs/index.js';
