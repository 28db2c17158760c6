/** The new text of one file, or its deletion. */
export interface FileWrite {
  readonly path: string;
  /** The text that was read; undefined for a file to create. */
  readonly before: string | undefined;
  /** Undefined for a file to delete. */
  readonly after: string | undefined;
  /** For a file that is created or deleted. One that is changed keeps its mode. */
  readonly executable?: boolean;
}

export type NewText = FileWrite & { readonly after: string };

export function hasNewText(file: FileWrite): file is NewText {
  return file.after !== undefined;
}
