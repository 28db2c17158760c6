// Whether the programs that run a module can read what a change writes there.
import { EXPRESSION_SYNTAX, type Feature, featuresIn, NEWEST_RELEASE } from '../analysis/language-features.js';
import { compareReleases } from '../analysis/versions.js';
import { isTofuFile } from '../model/file-names.js';
import { addressOfBlock } from '../model/module.js';
import { addressesIn } from '../model/references.js';
import { stringsInOldGrammar } from '../syntax/old-grammar.js';
import { Source } from '../syntax/source.js';
import type { Change } from '../tree/change.js';
import { tooOldFor } from '../migrate/evidence.js';
import type { File } from '../tree/file.js';
import type { Module } from '../tree/module.js';
import type { Refusal } from '../tree/refusal.js';

/** Whether a module is held to releases that lack some feature, so that the text of its edits decides their verdict. */
function isHeldBack(module: Module): boolean {
  return tooOldFor(module, { name: '', since: NEWEST_RELEASE }) !== undefined;
}

/** Refuses a change that brings a feature into a file, where the constraints admit no release that has it. */
export function newFeatureRefusal(change: Change): Refusal | undefined {
  for (const file of [...change.files].filter(({ module }) => isHeldBack(module))) {
    const [before, after] = [file.model.source, resultOf(change, file)];
    if (after.error) continue;
    const used = featuresOf(before);
    const added = [...featuresOf(after)].filter((feature) => !used.has(feature));
    for (const feature of added.sort((a, b) => compareReleases(b.since, a.since))) {
      const refusal = tooOldFor(file.module, feature);
      if (refusal) return refusal;
    }
  }
  return undefined;
}

function featuresOf({ file, text }: Source): Set<Feature> {
  return stringsInOldGrammar(text) ? featuresIn(file) : featuresIn(file).add(EXPRESSION_SYNTAX);
}

/** What a change adds to one of two twins does not exist for the program that reads the other, so only that file may need it. */
export function twinRefusal(change: Change): Refusal | undefined {
  const files = [...change.files];
  for (const file of files.filter(({ model }) => model.twin !== undefined)) {
    const twin = files.find(({ model }) => model.path === file.model.twin);
    const inTwin = twin ? addedAddresses(change, twin) : [];
    const added = addedAddresses(change, file).filter((address) => !inTwin.includes(address));
    // Code that only a `.tofu` file has is deployed by OpenTofu, which reads every file but the twin.
    const isShadowed = !isTofuFile(file.model.path);
    const others = files.filter(
      (each) => each === twin || (isShadowed && each !== file && each.module === file.module),
    );
    const needed = new Set([
      ...others
        .map((each) => resultOf(change, each))
        .flatMap((each) => (each.error ? [] : [...addressesIn(each.file)])),
      ...(isShadowed && change.additions.length > 0 ? change.imports.map(({ target }) => target.address) : []),
    ]);
    const address = added.find((each) => needed.has(each));
    if (address === undefined) continue;
    const name = file.module.analysis.snapshot.display(file.model.twin as string);
    return {
      code: 'declared-twice',
      reason: `The rewrite adds ${address} to ${file.path} and needs it elsewhere, but ${isShadowed ? 'OpenTofu' : 'Terraform'} reads ${name} in place of that file.`,
      hint: 'Delete the file that is not used. If both are, rewrite one with the other moved aside, then copy the change.',
    };
  }
  return undefined;
}

function addedAddresses(change: Change, file: File): string[] {
  const before = new Set(addressesDeclaredIn(file.model.source));
  return addressesDeclaredIn(resultOf(change, file)).filter((address) => !before.has(address));
}

function addressesDeclaredIn(source: Source): string[] {
  return (source.error ? [] : source.file.items).flatMap((block) => {
    if (block.kind !== 'block') return [];
    if (block.type !== 'locals') return addressOfBlock(block);
    return block.items.flatMap((item) => (item.kind === 'attribute' ? `local.${item.name}` : []));
  });
}

function resultOf(change: Change, file: File): Source {
  return new Source(file.model.source.path, change.preview(file));
}
