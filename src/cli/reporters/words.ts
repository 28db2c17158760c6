export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function folderName(dir: string): string {
  if (dir === '..') return 'the folder above';
  return dir === '.' ? 'this folder' : dir;
}

/** What a command does to a site. */
export interface Verb {
  readonly infinitive: string;
  /** The past tense, as it starts a sentence. */
  readonly headline: string;
  readonly participle: string;
}

export const REWRITE: Verb = { infinitive: 'rewrite', headline: 'Rewrote', participle: 'rewritten' };
