import { start } from '../../../src/cli/start.js';

await start();
