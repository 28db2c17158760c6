import picocolors from 'picocolors';
import { printable } from './printable.js';

type Environment = Readonly<Record<string, string | undefined>>;

interface Stream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** The parts of `process` that a command talks through. */
export interface Streams {
  readonly stdin: AsyncIterable<Uint8Array> & { readonly isTTY?: boolean };
  readonly stdout: Stream;
  readonly stderr: Stream;
  readonly env: Environment;
}

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Standard output or standard error. */
export class Output {
  readonly isTerminal: boolean;
  readonly colors: Colors;

  constructor(
    private readonly stream: Stream,
    { NO_COLOR, FORCE_COLOR, TERM }: Environment,
  ) {
    this.isTerminal = stream.isTTY === true;
    const isWanted = FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : this.isTerminal && TERM !== 'dumb';
    this.colors = picocolors.createColors(isWanted && !NO_COLOR);
  }

  write(text: string): void {
    if (text !== '') this.stream.write(text);
  }

  print(lines: readonly string[]): void {
    this.write(lines.map((line) => `${line}\n`).join(''));
  }
}

export interface Terminal {
  readonly stdin: Streams['stdin'];
  readonly stdout: Output;
  readonly stderr: Output;
  readonly progress: ProgressLine;
  readonly env: Environment;
}

export function terminalOf(streams: Streams): Terminal {
  const { stdout, stderr, env } = streams;
  return {
    // Node opens standard input when it is first asked for.
    get stdin(): Streams['stdin'] {
      return streams.stdin;
    },
    env,
    stdout: new Output(stdout, env),
    stderr: new Output(stderr, env),
    progress: new ProgressLine(stderr.isTTY && env.TERM !== 'dumb' ? stderr : undefined),
  };
}

const ERASE_LINE = '\r\x1b[K';
const REDRAW_MS = 200;

/** One line on a terminal that says what a long run is doing. It needs no timer, as the engine seldom yields. */
export class ProgressLine {
  #drawnAt = Date.now();
  #isShown = false;

  constructor(private readonly stream: Stream | undefined) {}

  /** For news that comes often: a short run shows none of it. */
  update(text: string): void {
    if (this.stream && Date.now() - this.#drawnAt >= REDRAW_MS) this.show(text);
  }

  show(text: string): void {
    this.stream?.write(ERASE_LINE + printable(text).slice(0, (this.stream.columns || 80) - 1));
    this.#drawnAt = Date.now();
    this.#isShown = true;
  }

  clear(): void {
    if (this.#isShown) this.stream?.write(ERASE_LINE);
    this.#isShown = false;
  }
}
