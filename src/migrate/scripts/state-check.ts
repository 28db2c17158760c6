/**
 * The Node program that a state script runs before it changes anything. It is text, so that no bundler can alter it,
 * and has no single quote, so that the shell can hold it in a pair of them.
 *
 * Its argument is the salt of the hashes. Its input is a line for each step (its kind, two addresses and some JSON, between tabs), an empty line, and the
 * output of `state pull`. It prints a shell assignment for each step, which is empty unless the step is still to do,
 * and for `doubt` and `has_work`.
 */
export const STATE_CHECK = String.raw`
const stop = (problem) => {
  console.error(problem.replace(/\p{Cc}/gu, "?"));
  process.exit(1);
};
const input = require("fs").readFileSync(0, "utf8");
const gap = input.indexOf("\n\n");

// A key can be escaped in several ways, so each gets the one spelling that JSON gives it.
const decode = (sequence, rest) => {
  if (rest === undefined) return sequence.slice(1);
  if (rest.length > 1) return String.fromCodePoint(parseInt(rest.slice(1), 16));
  return { n: "\n", r: "\r", t: "\t" }[rest] || rest;
};
const spell = (key) => JSON.stringify(typeof key === "string" ? key.normalize() : key);
const canonical = (address) => address.replace(/"((?:[^"\\]|\\[^])*)"/g, (_, key) =>
  spell(key.replace(/\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])|\$\$\{|%%\{/g, decode)));
const blockOf = (address) => address.replace(/\[(\d+|"(?:[^"\\]|\\[^])*")\]$/, "");

const steps = input.slice(0, gap).split("\n").map((line) => {
  const [kind, from, to, detail] = line.split("\t");
  return { kind, from: canonical(from), to: canonical(to || from), detail: detail && JSON.parse(detail) };
});
const moves = steps.filter((step) => step.kind === "move");

let state;
try {
  state = JSON.parse((/^\{.*\}(?=\r?$)/m.exec(input.slice(gap)) || /^\{\r?$[^]*?^\}/m.exec(input.slice(gap)) || ["{}"])[0]);
} catch {
  stop("The state is not JSON.");
}
const instances = (state.resources || []).flatMap((resource) => {
  const name = [resource.module && canonical(resource.module), resource.mode === "data" && "data", resource.type, resource.name];
  return (resource.instances || []).filter((instance) => !instance.deposed).map(({ index_key: key, attributes }) => ({
    address: name.filter(Boolean).join(".") + (key === undefined ? "" : "[" + spell(key) + "]"),
    attributes,
  }));
});
if (instances.length === 0) stop("The state is empty.");

// Each instance is filed under its address, and under each part of that up to a dot or a bracket.
const filed = new Map();
const under = (start) => filed.get(start) || filed.set(start, new Set()).get(start);
const places = ({ address }) => [...address.matchAll(/[.[]|$/g)].map(({ index }) => under(address.slice(0, index)));
const file = (instance) => places(instance).forEach((place) => place.add(instance));
instances.forEach(file);
const rename = (found, from, to) => found.forEach((instance) => {
  places(instance).forEach((place) => place.delete(instance));
  instance.address = to + instance.address.slice(from.length);
  file(instance);
});
// An end without a key is the whole block, unless the other end has one.
const at = (end, move) => [...under(end)].filter(({ address }) =>
  address[end.length] !== "[" || (!move.from.endsWith("]") && !move.to.endsWith("]")));

// Undoing what an earlier run did lets the same checks hold for a run that was cut short.
for (const move of [...moves].reverse()) {
  const found = at(move.to, move);
  move.done = found.length > 0 && at(move.from, move).length === 0;
  if (move.done) rename(found, move.to, move.from);
}

const read = (instance, [name, ...keys]) => {
  const stored = instance?.attributes?.[name];
  const isWrapped = stored instanceof Object && Object.keys(stored).sort().join() === "type,value";
  return keys.reduce((inner, key) => inner?.[key], isWrapped ? stored.value : stored)?.toString();
};
const holds = (instance, { path, hashes }) => {
  const text = read(instance, path)?.normalize();
  const salted = [process.argv[1], path.join("."), text].join("\0");
  return text !== undefined && hashes.includes(require("crypto").createHash("sha256").update(salted).digest("hex").slice(0, 16));
};

const unmet = steps.find(({ kind, from, detail }) =>
  kind === "expect" && ![...under(from)].some((instance) => instance.address === from && holds(instance, detail)));
const doubt = unmet ? unmet.from + " does not have the " + unmet.detail.path[0] + " of this environment." : "";

const unchecked = new Map();
for (const move of moves) {
  const block = blockOf(move.from);
  if (block !== move.from) (unchecked.get(block) || unchecked.set(block, []).get(block)).push(move);
}
for (const move of moves) {
  const block = blockOf(move.from);
  const family = block !== move.from && unchecked.get(block);
  if (family) {
    unchecked.delete(block);
    const listed = new Set(family.flatMap((other) => at(other.from, other)));
    const extra = at(block, { from: block, to: block }).find((instance) => !listed.has(instance));
    if (extra) stop("The state holds " + extra.address + ", which this script does not expect.");
  }
  const found = at(move.from, move);
  // A block may be switched off, and a module instance may hold no resource.
  const mayBeAbsent = !move.detail && (block === move.from || /(^|\.)module\.[^.]+$/.test(block));
  if (found.length === 0 && !mayBeAbsent) stop("The state lacks " + move.from + ".");
  if (found.length === 0) move.done = true;
  else if (at(move.to, move).length > 0) stop("The state holds both " + move.from + " and " + move.to + ".");
  if (move.detail) {
    const address = move.from + (move.detail.within ? "." + canonical(move.detail.within) : "");
    if (!found.some((instance) => instance.address === address && holds(instance, move.detail))) {
      stop(address + " is not the instance that belongs at " + move.to + ": it has another " + move.detail.path[0] + ".");
    }
  }
  rename(found, move.from, move.to);
}

const byAddress = new Map(instances.map((instance) => [instance.address, instance]));
const partOf = (part) => typeof part === "string" ? part :
  read(byAddress.get(canonical(part.address)), [part.attribute]) ?? stop("The state lacks " + part.address + "." + part.attribute + ".");
const work = steps.map(({ kind, to, detail, done }) =>
  kind === "move" && !done || kind === "forget" && under(to).size > 0 ? kind :
  kind === "adopt" && !byAddress.has(to) ? detail.map(partOf).join("") : "");
const assign = (name, text) => name + "=\x27" + text.replace(/\x27/g, "\x27\\\x27\x27") + "\x27";
console.log([
  assign("doubt", doubt.replace(/\p{Cc}/gu, "?")),
  assign("has_work", work.some(Boolean) ? "yes" : ""),
  ...work.map((text, index) => assign("step_" + (index + 1), text)),
].join("\n"));
`;
