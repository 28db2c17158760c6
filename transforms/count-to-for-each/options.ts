import type { Module } from 'tf-codemod';
import { AddressPattern, cached, listOf, UsageError } from '#analysis';
import { listsIn } from './shape.js';
import type { Site } from './sites.js';

export interface Options {
  /** `[DIR:]ADDRESS=ATTRIBUTE[,ATTRIBUTE]`: what keys a block's list of objects. */
  readonly key?: string | readonly string[];
  /** Whether each deployed item keeps its position where an argument is computed from that. True by default. */
  readonly pin?: boolean;
}

const parsed = new WeakMap<Options, { pattern: AddressPattern; attributes: string[] }[]>();

/** @internal Throws UsageError for a `--key` that is malformed, or names no block. */
export function keyFlags(module: Module, options: Options): { pattern: AddressPattern; attributes: string[] }[] {
  return cached(parsed, options, () =>
    listOf(options.key).map((typed) => {
      const [, address, attributes] = /^(.+)=([^=,]+(?:,[^=,]+)*)$/.exec(typed) ?? [];
      if (!address || !attributes)
        throw new UsageError(`--key ${typed}: write it as ADDRESS=ATTRIBUTE, such as aws_subnet.private=name.`);
      const pattern = new AddressPattern('--key', address);
      pattern.check(module);
      return { pattern, attributes: attributes.split(',').map((name) => name.trim()) };
    }),
  );
}

/** @internal The attributes that `--key` chooses for each site. Its siblings over the same list follow it, to keep the same keys. */
export function chosenAttributes(sites: readonly Site[], options: Options): Map<Site, readonly string[] | undefined> {
  if (options.key === undefined) return new Map();
  const own = ({ block: { module, address } }: Site): string[] | undefined =>
    keyFlags(module, options).findLast(({ pattern }) => pattern.matches(module, address))?.attributes;
  const listOfSite = ({ shape }: Site): string | undefined => listsIn(shape)[0]?.id;
  const byList = new Map(sites.filter(own).map((site) => [listOfSite(site), own(site)]));
  return new Map(sites.map((site) => [site, own(site) ?? byList.get(listOfSite(site))]));
}
