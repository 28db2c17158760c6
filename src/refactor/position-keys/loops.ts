// The items that loops make are keyed by the loop variables that made each.
import { hcl } from '../../edit/hcl.js';
import type { For } from '../../tree/for.js';
import { mayBeBlank } from '../keys/blanks.js';
import { namesFor } from '../keys/producer-names.js';
import { freeName, namesIn } from '../loop-names.js';
import { type Keys, plain, prefixed, type Scope } from './keys.js';
import { listOrItem } from './tuples.js';

export function keysOfLoop(loop: For, scope: Scope): Keys | undefined {
  const { trace, taken } = scope;
  const { collection, value, condition, valueName } = loop;
  const body = scope.flattens ? listOrItem(value) : 'item';
  if (loop.key || !body || (body === 'item' && scope.dropsBlanks && mayBeBlank(value))) return undefined;
  const source = trace.keysOf(collection, plain(scope));
  if (!source) return undefined;
  const names = body === 'item' && value.unwrapped.kind === 'reference' ? namesFor(value.unwrapped) : source.names;
  if (body === 'item' && !condition) return { ...source, names, inLoop: undefined };

  const { inLoop } = source;
  const ownName = loop.usesOf('key').length > 0 || loop.keyName !== '_' ? loop.keyName : undefined;
  const keyName =
    ownName ??
    (typeof inLoop === 'function' ? undefined : freeName(inLoop ? 'key' : 'i', new Set([...taken, ...namesIn(loop)])));
  const place = hcl.raw(keyName ?? '');
  const key =
    typeof inLoop === 'function' ? inLoop(hcl.raw(valueName)) : inLoop ? place : hcl`${source.list()}[${place}]`;
  const variables = [keyName ?? [], valueName].flat().map(hcl.raw);
  const head = hcl`for ${variables} in ${trace.carry(collection)}`;
  const filter = condition && hcl` if ${trace.carry(condition)}`;
  if (body === 'item')
    return {
      ...source,
      names,
      list: (prefix) => hcl`[${head} : ${prefixed(prefix, key)}${filter}]`,
      inLoop: undefined,
    };

  const isOwn = (name: string | undefined): boolean => name !== undefined && (name === keyName || name === valueName);
  const hidesVariable = [value, ...value.find('for')].some(
    (each) => each.kind === 'for' && (isOwn(each.keyName) || isOwn(each.valueName)),
  );
  const inner = hidesVariable
    ? undefined
    : trace.keysOf(value, { ...scope, taken: new Set([...taken, keyName ?? '', valueName]) });
  return (
    inner && {
      list: (prefix) => hcl.body`flatten([
          ${head} : ${inner.list(prefixed(prefix, key))}${filter}
        ])`,
      names,
      arePositions: source.arePositions && inner.arePositions,
    }
  );
}
