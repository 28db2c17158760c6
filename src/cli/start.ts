import { SIGNALS } from '../host/signals.js';
import { causeOf, codeOf } from '../host/system-errors.js';
import { main } from './main.js';
import { failureLines } from './reporters/failure.js';
import { terminalOf } from './terminal.js';
import { tuneFor } from './tuning.js';
import { WrittenFiles } from './written-files.js';

/** Runs this process's command line. */
export async function start(): Promise<void> {
  // Standard output belongs to the diff or the report, whatever a user's transform logs.
  for (const method of ['log', 'info', 'debug'] as const) console[method] = (...values) => console.error(...values);

  const { stderr } = terminalOf(process);
  const tell = (sentence: string): void => stderr.print([[sentence, ...written.outcome].join(' ')]);
  // Dying of a signal would look as if nothing had been written.
  const written: WrittenFiles = new WrittenFiles(() => {
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        tell(`error: ${signal} ended the run.`);
        process.exit(written.statusOfFailure);
      });
    }
  });

  process.on('uncaughtException', (error) => {
    stderr.print(failureLines(error, written, stderr.colors));
    process.exit(written.statusOfFailure);
  });

  // The run goes on when a stream fails, so that the other one still gets its part.
  const failures = new Map<NodeJS.WriteStream, unknown>();
  for (const stream of [process.stdout, process.stderr]) stream.on('error', (error) => failures.set(stream, error));
  process.on('exit', () => {
    // A reader such as `head` has seen enough, which is no failure.
    const isFailure = (error: unknown): boolean => error !== undefined && codeOf(error) !== 'EPIPE';
    const lost = failures.get(process.stdout);
    if (isFailure(lost)) tell(`error: The output could not be written: ${causeOf(lost)}.`);
    else if (lost && written.areThere) tell('warning: The output was closed before its end.');
    if ([...failures.values()].some(isFailure)) process.exitCode = written.statusOfFailure;
  });

  tuneFor(process.argv[2]);
  process.exitCode = await main(process.argv.slice(2), process, written);
  // Left to end by itself, Node would first take its heap apart, and would hear no signal meanwhile.
  // It must wait for a pipe to take the output, and for a stream to report its error.
  setImmediate(() => process.stdout.writableLength + process.stderr.writableLength === 0 && process.exit());
}
