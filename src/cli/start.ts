import { codeOf } from '../host/system-errors.js';
import { main } from './main.js';
import { tuneForOnePass } from './tuning.js';

/** Runs this process's command line. */
export async function start(): Promise<void> {
  if (process.argv[2] === 'check') tuneForOnePass();

  // Standard output belongs to the diff or the report, whatever a user's transform logs.
  for (const method of ['log', 'info', 'debug'] as const) console[method] = (...values) => console.error(...values);

  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      // A reader such as `head` has seen enough. The run goes on, and keeps its exit status.
      if (codeOf(error) === 'EPIPE') return;
      if (stream === process.stdout) process.stderr.write(`error: The output could not be written: ${error.message}\n`);
      process.exit(2);
    });
  }

  // `process.exit` would drop whatever a pipe has not taken yet.
  process.exitCode = await main(process.argv.slice(2), process);
}
