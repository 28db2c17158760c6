import type { Document } from './document.js';
import { FolderWatch } from './folder-watch.js';
import { attempt, type DiskChange, type Entry, ReadError, type Reader } from './reader.js';

/** All that a reader takes from a file's text. */
export type Gist = (document: Document) => string;

type Answers<Answer> = Map<string, Answer | ReadError | undefined>;

/**
 * A disk that remembers its first answer to each question, and can later tell whether it would now give another. A
 * change rests on nothing but these answers, whichever part of the analysis asked.
 */
export class WatchingReader implements Reader {
  readonly folders: FolderWatch;
  readonly #texts: Answers<string> = new Map();
  readonly #documents: Answers<Document> = new Map();
  readonly #skimmed: Answers<Document> = new Map();
  readonly #gists = new Map<string, Gist>();
  readonly #realPaths: Answers<string> = new Map();

  /** `folder` is the one that the user gave. */
  constructor(
    private readonly disk: Reader,
    folder: string,
  ) {
    this.folders = new FolderWatch(disk, folder);
  }

  list(dir: string): readonly Entry[] | undefined {
    return remembering(this.folders.listings, dir, () => this.disk.list(dir));
  }

  read(path: string): string | undefined {
    this.folders.openedFile(path);
    return remembering(this.#texts, path, () => this.disk.read(path));
  }

  isUtf8(path: string): boolean {
    return this.disk.isUtf8?.(path) ?? true;
  }

  readDocument(path: string): Document | undefined {
    return remembering(this.#documents, path, () => this.disk.readDocument(path));
  }

  /** As `readDocument`, for a caller that is not affected by an edit which leaves the gist as it is. */
  readForGist(path: string, gist: Gist): Document | undefined {
    if ((this.#gists.get(path) ?? gist) !== gist) return this.readDocument(path);
    this.#gists.set(path, gist);
    return remembering(this.#skimmed, path, () => this.disk.readDocument(path));
  }

  realPath(path: string): string | undefined {
    return remembering(this.#realPaths, path, () => this.disk.realPath(path));
  }

  /** The first answer that no longer holds. It reads everything again, and calls `onProgress` as it goes. */
  firstChange(onProgress: () => void = () => undefined): DiskChange | undefined {
    const { disk } = this;
    const firstOf = <Answer>(
      answers: Answers<Answer>,
      ask: (path: string) => Answer | undefined,
      isSame: (a: Answer, b: Answer, path: string) => boolean,
    ): DiskChange | undefined => {
      for (const [path, then] of answers) {
        onProgress();
        const now = attempt(() => ask(path));
        if (now === then) continue;
        if (now === undefined || then === undefined) return { path, how: now === undefined ? 'gone' : 'appeared' };
        const isUnreadable = now instanceof ReadError || then instanceof ReadError;
        const holds = isUnreadable ? now instanceof ReadError && then instanceof ReadError : isSame(then, now, path);
        if (!holds) return { path, how: 'changed' };
      }
      return undefined;
    };
    const hasSameBytes = (a: Document, b: Document): boolean => Buffer.compare(a.bytes, b.bytes) === 0;
    const hasSameGist = (a: Document, b: Document, path: string): boolean => {
      const gist = this.#gists.get(path) as Gist;
      return hasSameBytes(a, b) || gist(a) === gist(b);
    };
    // What takes longest comes first, so that the rest is checked as late as it can be.
    return (
      firstOf(this.#documents, (path) => disk.readDocument(path), hasSameBytes) ??
      firstOf(this.#skimmed, (path) => disk.readDocument(path), hasSameGist) ??
      firstOf(this.#texts, (path) => disk.read(path), Object.is) ??
      this.folders.firstChange(onProgress) ??
      firstOf(this.#realPaths, (path) => disk.realPath(path), Object.is)
    );
  }
}

function remembering<Answer>(
  answers: Answers<Answer>,
  path: string,
  ask: () => Answer | undefined,
): Answer | undefined {
  if (!answers.has(path)) answers.set(path, attempt(ask));
  const answer = answers.get(path);
  if (answer instanceof ReadError) throw answer;
  return answer;
}
