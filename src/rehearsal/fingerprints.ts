import { hash } from 'node:crypto';
import { cached } from '../model/groups.js';
import { byContents, type Collection, isMapping } from '../values/contents.js';
import { textOf } from '../values/convert.js';
import type { Identity, Value } from '../values/value.js';

/**
 * How strictly types count. `terraform_data` and outputs keep a value's `exact` type. A provider has its schema
 * applied first, after which values are `converted`: 1 is "1", a tuple is a list, and null is the same as absent.
 */
export type Typing = 'exact' | 'converted';

/** In the fingerprint of a value that holds something which could not be computed. Quoted text never has it. */
export const UNCOMPARABLE = '\0';

const LONG = 120;

export function digestOf(text: string): string {
  return hash('sha1', text, 'hex').slice(0, 16);
}

function shortened(text: string): string {
  return text.length <= LONG ? text : `#${digestOf(text)}${text.includes(UNCOMPARABLE) ? UNCOMPARABLE : ''}`;
}

/** The operands of these show their types in the result. */
export function typingInside({ operation }: Identity, typing: Typing): Typing {
  return /^(jsonencode|yamlencode|==|!=)/.test(operation) ? 'exact' : typing;
}

function fingerprinter(typing: Typing): (value: Value) => string {
  const ofContents = byContents((collection: Collection): string => {
    if (!isMapping(collection)) return shortened(`[${collection.elements.map(ofValue).join()}]`);
    const entries = [...collection.entries].filter(([, value]) => typing === 'exact' || value.kind !== 'null');
    return shortened(`{${entries.map(([key, value]) => JSON.stringify(key) + ofValue(value)).join()}}`);
  });
  const identities = new WeakMap<Identity, string>();
  const ofIdentity = (identity: Identity): string =>
    cached(identities, identity, () => {
      const operands = identity.operands.map((operand) => fingerprintOf(operand, typingInside(identity, typing)));
      return shortened(`<${identity.operation}|${operands.join()}>`);
    });
  function ofValue(value: Value): string {
    switch (value.kind) {
      case 'null':
        return 'null';
      case 'string':
        return shortened(JSON.stringify(value.value));
      case 'number':
      case 'bool':
        return typing === 'exact' ? (textOf(value) as string) : `"${textOf(value)}"`;
      case 'unknown':
        return value.identity ? ofIdentity(value.identity) : UNCOMPARABLE;
      default:
        return (typing === 'exact' ? value.kind : '') + ofContents(value);
    }
  }
  return ofValue;
}

const FINGERPRINTERS = { exact: fingerprinter('exact'), converted: fingerprinter('converted') };

/** A short text that two values share exactly if they are equal, unless it holds `UNCOMPARABLE`. */
export function fingerprintOf(value: Value, typing: Typing): string {
  return FINGERPRINTERS[typing](value);
}
