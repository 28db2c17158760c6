// The grammar of Terraform 0.11, in which a value is a literal, a list or an object, and all else is inside a string.
import type { Span } from './ast.js';
import { MAX_NESTING } from './limits.js';

const SPACE = /(?:\s|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\/)*/y;
const NAME = /[\p{L}_][\p{L}\p{Nd}_.-]*/uy;
const SCALAR = /(?:true|false|-?(?:0[xX][\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?))(?![\w.-])/y;
const HEREDOC = /<<-?(\w+)\r?\n(?:[^\n]*\n)*?[ \t]*\1(?=\r?\n|$)/y;

/** The strings of a text that Terraform 0.11 can parse, whose contents are not checked. Undefined for any other text. */
export function stringsInOldGrammar(text: string): Span[] | undefined {
  const reader = new OldReader(text);
  return reader.items(0) && reader.at === text.length ? reader.strings : undefined;
}

/** Each method reads one thing and the space after it, and says whether that was there. */
class OldReader {
  at = 0;
  readonly strings: Span[] = [];

  constructor(private readonly text: string) {
    this.#skipTo(0);
  }

  /** `KEY = VALUE` or `KEY KEY... { ITEMS }`, any number of times. Neither a comma nor a new line has to part them. */
  items(depth: number): boolean {
    while (this.#key()) {
      let keys = 1;
      while (this.#key()) keys++;
      if (!(keys === 1 && this.#mark('=') ? this.#value(depth) : this.#object(depth))) return false;
      this.#mark(',');
    }
    return true;
  }

  #key(): boolean {
    return this.#match(NAME) || this.#quoted();
  }

  #value(depth: number): boolean {
    const start = this.at;
    if (this.#match(HEREDOC)) {
      this.strings.push({ start, end: this.at });
      return true;
    }
    if (this.text[start] === '[') return this.#list(depth);
    return this.#match(SCALAR) || this.#quoted() || this.#object(depth);
  }

  #object(depth: number): boolean {
    return depth < MAX_NESTING && this.#mark('{') && this.items(depth + 1) && this.#mark('}');
  }

  #list(depth: number): boolean {
    this.#mark('[');
    while (!this.#mark(']')) {
      if (depth >= MAX_NESTING || !this.#value(depth + 1)) return false;
      if (!this.#mark(',')) return this.#mark(']');
    }
    return true;
  }

  /** Inside `${...}`, neither a quote nor a new line ends the string. */
  #quoted(): boolean {
    const { text, at: start } = this;
    if (text[start] !== '"') return false;
    let braces = 0;
    for (let at = start + 1; at < text.length && (braces > 0 || text[at] !== '\n'); at++) {
      const character = text[at];
      if (character === '\\') at++;
      else if (character === '{' && (braces > 0 || text[at - 1] === '$')) braces++;
      else if (character === '}' && braces > 0) braces--;
      else if (character === '"' && braces === 0) {
        this.strings.push({ start, end: at + 1 });
        return this.#skipTo(at + 1);
      }
    }
    return false;
  }

  #mark(character: string): boolean {
    return this.text[this.at] === character && this.#skipTo(this.at + 1);
  }

  #match(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text) && this.#skipTo(pattern.lastIndex);
  }

  #skipTo(offset: number): true {
    SPACE.lastIndex = offset;
    SPACE.test(this.text);
    this.at = SPACE.lastIndex;
    return true;
  }
}
