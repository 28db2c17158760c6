import { type ExitStatus, FAILED, NEEDS_A_PERSON } from './command.js';
import { counted } from './reporters/words.js';

/** Whether a run has written its files, which its exit status and its last words must tell however it ends. */
export class WrittenFiles {
  #isExpected = false;
  #count = 0;

  /** `onWritten` is called as soon as the last file is in place. */
  constructor(private readonly onWritten?: () => void) {}

  /** Says that this command is one that writes. */
  expect(): void {
    this.#isExpected = true;
  }

  record(count: number): void {
    this.#count = count;
    this.onWritten?.();
  }

  get areThere(): boolean {
    return this.#count > 0;
  }

  /** Status 2 promises that nothing was written. */
  get statusOfFailure(): ExitStatus {
    return this.areThere ? NEEDS_A_PERSON : FAILED;
  }

  /** A sentence for the end of an error, if the command writes. */
  get outcome(): string[] {
    if (this.areThere) return [`The write is complete, and rewrote ${counted(this.#count, 'file')}.`];
    return this.#isExpected ? ['Nothing was written.'] : [];
  }
}
