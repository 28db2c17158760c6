/** A state, a plan or a schema. It stays bytes, which lie outside the heap, since it can be larger than that. */
export interface Document {
  /** As UTF-8, without a byte order mark. */
  readonly bytes: Uint8Array;
  /** Whether it was saved as UTF-16, as PowerShell does after it has decoded a program's output. */
  readonly isUtf16: boolean;
}

export function documentOfText(text: string): Document {
  return { bytes: new TextEncoder().encode(text.replace(/^\uFEFF/, '')), isUtf16: false };
}

/** With U+FFFD for any bytes that are not UTF-8. */
export function textOfDocument({ bytes }: Document): string {
  return new TextDecoder().decode(bytes);
}
