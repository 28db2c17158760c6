import { STRING, stringList } from '../construct.js';
import { listOf } from '../types.js';
import type { Value } from '../value.js';
import { bigInteger, fail, type FunctionTable, integer, rest, strict, text } from './signature.js';

interface Network {
  readonly width: 32 | 128;
  readonly base: bigint;
  readonly prefix: number;
}

function invalid(): never {
  return fail('not a valid CIDR prefix');
}

/** Undefined for an IPv4 address written as IPv6, which Terraform treats as partly one and partly the other. */
function parseNetwork(cidr: string): Network | undefined {
  const [, address = '', length] = /^([\da-f.:]+)\/(\d+)$/i.exec(cidr) ?? invalid();
  const width = address.includes(':') ? 128 : 32;
  const prefix = Number(length);
  if (prefix > width) invalid();
  if (width === 128 && address.includes('.')) return undefined;
  const number = width === 32 ? parseGroups(address.split('.'), 4, 10, 8) : parseGroups(expand(address), 8, 16, 16);
  if (number >> 32n === 0xffffn) return undefined;
  const hostBits = BigInt(width - prefix);
  return { width, prefix, base: (number >> hostBits) << hostBits };
}

function expand(address: string): string[] {
  const [head = [], tail, extra] = address.split('::').map((half) => (half === '' ? [] : half.split(':')));
  if (!tail) return head;
  const missing = 8 - head.length - tail.length;
  return extra || missing < 1 ? invalid() : [...head, ...Array<string>(missing).fill('0'), ...tail];
}

/** A leading zero means nothing: Terraform reads `010` as ten. */
function parseGroups(groups: readonly string[], count: number, radix: number, bits: number): bigint {
  if (groups.length !== count) invalid();
  return groups.reduce((address, group) => {
    const number = Number.parseInt(group, radix);
    if (!(number < 2 ** bits) || (radix === 10 && /\D/.test(group))) invalid();
    return (address << BigInt(bits)) | BigInt(number);
  }, 0n);
}

function addressText(address: bigint, width: number): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 0xffn).join('.');
  const groups = Array.from({ length: 8 }, (_, index) =>
    ((address >> BigInt(112 - 16 * index)) & 0xffffn).toString(16),
  );
  const full = groups.join(':');
  const [longest] = [...full.matchAll(/\b0(:0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!longest) return full;
  return `${full.slice(0, Math.max(0, longest.index - 1))}::${full.slice(longest.index + longest[0].length + 1)}`;
}

function sizeOf(width: number, prefix: number): bigint {
  return prefix > width ? fail('the prefix has too few bits left') : 1n << BigInt(width - prefix);
}

function cidrsubnet(cidr: string, newBits: number, number: bigint): string | undefined {
  const network = parseNetwork(cidr);
  if (!network || newBits < 0 || number < 0n) return undefined;
  const { width, base, prefix } = network;
  const offset = number * sizeOf(width, prefix + newBits);
  if (offset >= sizeOf(width, prefix)) fail('the prefix has no subnet with that number');
  return `${addressText(base + offset, width)}/${prefix + newBits}`;
}

function cidrsubnets(cidr: string, extensions: number[]): Value | undefined {
  const network = parseNetwork(cidr);
  // Terraform's own arithmetic wraps around at the lowest address.
  if (!network || network.base === 0n || extensions.some((newBits) => newBits > 32)) return undefined;
  const { width, base, prefix } = network;
  let next = base;
  const subnets = extensions.map((newBits) => {
    if (newBits < 1) fail('a prefix must grow by at least one bit');
    const size = sizeOf(width, prefix + newBits);
    const start = ((next + size - 1n) / size) * size;
    next = start + size;
    if (next > base + sizeOf(width, prefix)) fail('the subnets do not fit in the prefix');
    return `${addressText(start, width)}/${prefix + newBits}`;
  });
  return stringList(subnets);
}

function cidrhost(cidr: string, number: bigint): string | undefined {
  const network = parseNetwork(cidr);
  if (!network) return undefined;
  const size = sizeOf(network.width, network.prefix);
  if (number >= size || number < -size) fail('the prefix has no host with that number');
  return addressText(network.base + (number < 0n ? size + number : number), network.width);
}

function cidrnetmask(cidr: string): string | undefined {
  const network = parseNetwork(cidr);
  if (network?.width === 128) fail('an IPv6 prefix has no netmask');
  return network && addressText(sizeOf(32, 0) - sizeOf(32, network.prefix), 32);
}

export const cidrFunctions: FunctionTable = {
  cidrhost: strict([text, bigInteger], STRING, cidrhost),
  cidrnetmask: strict([text], STRING, cidrnetmask),
  cidrsubnet: strict([text, integer, bigInteger], STRING, cidrsubnet),
  cidrsubnets: strict([text, rest(integer)], listOf(STRING), cidrsubnets),
};
