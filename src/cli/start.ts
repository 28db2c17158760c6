import { codeOf } from '../host/system-errors.js';
import { main } from './main.js';
import { tuneForOnePass } from './tuning.js';

/** Runs this process's command line. */
export async function start(): Promise<void> {
  const isCheck = process.argv[2] === 'check';
  if (isCheck) tuneForOnePass();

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

  process.exitCode = await main(process.argv.slice(2), process);
  // Left to end by itself, Node would first take a large heap apart. It must wait for a pipe to take the output.
  if (isCheck && process.stdout.writableLength + process.stderr.writableLength === 0) process.exit();
}
