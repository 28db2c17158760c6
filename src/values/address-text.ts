// Addresses as plans and states spell them.

/** One name or key of an address. */
export const ADDRESS_STEP = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.?[^.[]+/gs;
const ESCAPE = /\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\.|\$\$\{|%%\{/gs;
const CONTROLS = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
]);

/** One spelling for each address, since a key can be escaped in several ways. */
export function canonical(address: string): string {
  return canonicalSteps(address).join('');
}

/** The address of the block that declares an instance. */
export function withoutKeys(address: string): string {
  return canonicalSteps(address)
    .filter((step) => !step.startsWith('['))
    .join('');
}

function canonicalSteps(address: string): string[] {
  return (address.match(ADDRESS_STEP) ?? []).map((step) =>
    step.startsWith('["') ? `[${JSON.stringify(step.slice(2, -2).replace(ESCAPE, unescaped).normalize())}]` : step,
  );
}

function unescaped(sequence: string): string {
  const rest = sequence.slice(1);
  if (!sequence.startsWith('\\')) return rest;
  return rest.length > 1 ? String.fromCodePoint(Number.parseInt(rest.slice(1), 16)) : (CONTROLS.get(rest) ?? rest);
}
