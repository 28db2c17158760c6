// The CLI, killed as soon as it has replaced its first file.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { main } from '../../src/cli/main.js';

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (String(to).endsWith('.tf')) process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();
await main(process.argv.slice(2), process);
