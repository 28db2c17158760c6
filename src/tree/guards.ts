import { posix } from 'node:path';
import type { Analysis, CallGraphError } from '../analysis/analysis.js';
import type { Redeclaration } from '../analysis/terragrunt/added-code.js';
import { cached } from '../model/groups.js';
import { isModuleCode, type Module, placeOf, type Unreadable } from '../model/module.js';
import { ancestorsOf, isWithin, parentOf, pathIn } from '../model/paths.js';
import { REPLACEMENT } from '../syntax/source.js';
import type { Block } from './block.js';
import type { File } from './file.js';
import type { Node } from './node.js';
import type { Session } from './session.js';
import type { Refusal } from './refusal.js';

const unreadables = new WeakMap<Module, Unreadable | undefined>();

/** A file that cannot be read may hold any reference or any call, so nothing that it could affect is rewritten. */
function unreadableAbove(analysis: Analysis, module: Module): Unreadable | undefined {
  return cached(unreadables, module, () => {
    for (const each of analysis.project.withCallers(module)) {
      const units = analysis.roots.of(each).filter(({ unit }) => unit);
      const [file] = [
        ...each.unreadable,
        ...units.flatMap((root) => [
          ...(root.units ?? []).flatMap((unit) => unit.unreadable),
          ...(analysis.project.moduleAt(root.dir)?.unreadable ?? []),
        ]),
      ];
      if (file) return file;
    }
    return undefined;
  });
}

function unreadableRefusal(analysis: Analysis, module: Module): Refusal | undefined {
  const file = unreadableAbove(analysis, module);
  if (!file) return undefined;
  const role = parentOf(file.path) === module.dir ? 'is part of this module' : 'may call or configure this module';
  return {
    code: 'unreadable-file',
    reason: `${analysis.snapshot.display(file.path)} ${role}, and cannot be read. ${file.message}`,
    hint: 'Repair or remove that file, and run again.',
    place: file.place,
  };
}

const redeclarations = new WeakMap<Module, { holder: Module; redeclaration: Redeclaration }[]>();

/** A unit's files may override a block, or a local value or a call on the way to it, and the evaluator sees only the module's own. */
function redeclaredRefusal(analysis: Analysis, module: Module, address: string | undefined): Refusal | undefined {
  const all = cached(redeclarations, module, () =>
    [...analysis.project.withCallers(module)].flatMap((holder) =>
      analysis.roots
        .of(holder)
        .flatMap(({ units = [] }) => units.flatMap((unit) => unit.redeclarations))
        .map((redeclaration) => ({ holder, redeclaration })),
    ),
  );
  const found = all.find(
    ({ holder, redeclaration }) =>
      redeclaration.address === undefined ||
      /^(local|module)\./.test(redeclaration.address) ||
      (holder === module && redeclaration.address === address),
  )?.redeclaration;
  return (
    found && {
      code: 'override-file',
      reason: `Terragrunt lays ${found.what} over the module, and that ${found.address ? `declares ${found.address}` : 'cannot be read and may declare anything'} anew, so the module alone does not say what is deployed.`,
      hint: 'Pass the difference to the module as an input, or move that declaration aside, and run again.',
      place: found.place,
    }
  );
}

function repeatedTwice(block: Block | undefined): Refusal | undefined {
  if (!block?.has('count') || !block.has('for_each') || block.keyword === 'locals') return undefined;
  return {
    code: 'invalid-value',
    reason: `${block.address} has both count and for_each, which Terraform rejects.`,
    hint: 'Remove one of the two, and run again.',
    at: block.attribute('for_each'),
  };
}

/** Why no transform may rewrite a site, whatever it does. */
export function siteRefusal(site: Node): Refusal | undefined {
  const { analysis, model } = site.module;
  const unreadable = unreadableRefusal(analysis, model);
  if (!isModuleCode(site.file.model)) return unreadable;
  const { top } = site;
  const other = top && model.declarations(top.address).find(({ syntax }) => syntax !== top.syntax);
  if (unreadable || !other) return unreadable ?? repeatedTwice(top) ?? redeclaredRefusal(analysis, model, top?.address);
  const name = analysis.snapshot.display(other.file.path);
  if (other.file.role === 'override') {
    return {
      code: 'override-file',
      reason: `${name} overrides ${other.address}, so this block alone does not say what is deployed.`,
      hint: 'Merge the override into the block, or move it aside, and run again.',
      place: placeOf(other),
    };
  }
  return {
    code: 'declared-twice',
    reason: `${other.address} is also declared in ${name}.`,
    hint: 'Keep one declaration, and run again. If they are a .tf file and its .tofu twin, rewrite one with the other moved aside, then copy the change.',
    place: placeOf(other),
  };
}

/** Why a folder, or a file in it, is never written. */
export function offLimitsRefusal(analysis: Analysis, dir: string, name?: string): Refusal | undefined {
  const { snapshot, project } = analysis;
  const why = project.offLimits(dir, name);
  if (why === undefined) return undefined;
  const needs = `The rewrite needs a change in ${snapshot.display(name === undefined ? dir : pathIn(dir, name))}`;
  if (why === 'remote') {
    return {
      code: 'remote-module',
      reason: `${needs}, which is part of a remote module.`,
      hint: "Make the change in that module's own repository, or call a copy of it by a local path, and run again.",
    };
  }
  if (why === 'outside') {
    const common = ancestorsOf(snapshot.folder).find((each) => isWithin(each, dir)) ?? dir;
    return {
      code: 'outside-folder',
      reason: `${needs}, which is outside the given folder.`,
      hint: `Run on ${snapshot.display(common)}, with --only to keep to this block.`,
    };
  }
  if (why === 'generated') {
    return {
      code: 'generated-file',
      reason: `${needs}, which a Terragrunt stack generates.`,
      hint: 'Point the code that uses that folder at its template, and run again.',
    };
  }
  return why === 'excluded'
    ? {
        code: 'excluded-path',
        reason: `${needs}, which --exclude leaves alone.`,
        hint: 'Run again without excluding it.',
      }
    : {
        code: 'ignored-path',
        reason: `${needs}, which git ignores.`,
        hint: 'Delete that folder if it is only a copy, or take it out of .gitignore, and run again.',
      };
}

const fileRefusals = new WeakMap<File, Refusal | undefined>();

/** Why a file cannot be edited. */
export function fileRefusal(file: File): Refusal | undefined {
  return cached(fileRefusals, file, () => whyUneditable(file));
}

/** Why nothing can be added to the file at a path, which need not exist. */
export function appendRefusal(session: Session, path: string): Refusal | undefined {
  const { analysis } = session;
  const module = analysis.project.moduleAt(parentOf(path));
  const file = module?.files.find((each) => each.path === path);
  if (!module || !file) return offLimitsRefusal(analysis, parentOf(path), posix.basename(path));
  if (file.source.path === path && analysis.project.sharersOf(path).length <= 1)
    return fileRefusal(session.moduleOf(module).fileOf(file));
  return {
    code: 'shared-file',
    reason: `The rewrite needs an addition to ${analysis.snapshot.display(path)}, which other modules have too, through a symlink.`,
    hint: 'Give this module a copy of that file, and run again.',
  };
}

function whyUneditable(file: File): Refusal | undefined {
  const { analysis, model } = file.module;
  const { path, source } = file.model;
  if (analysis.remote.holds(model.dir)) return offLimitsRefusal(analysis, parentOf(path), posix.basename(path));
  if (source.isJson) {
    return {
      code: 'json-file',
      reason: `The rewrite needs a change in ${file.path}, and files in JSON syntax are not edited.`,
      hint: 'Move that code to a .tf file, or change what generates it, and run again.',
    };
  }
  const name = posix.basename(path);
  const replacing = analysis.roots
    .of(model)
    .find(
      ({ dir, units }) =>
        units?.some((unit) => unit.replaces(name)) ||
        (dir !== model.dir && parentOf(path) === model.dir && analysis.snapshot.has(dir, name)),
    );
  if (replacing) {
    return {
      code: 'generated-file',
      reason: `The rewrite needs a change in ${file.path}, which the Terragrunt unit in ${analysis.snapshot.display(replacing.dir)} replaces with a file of its own.`,
      hint: 'Move the code to a file that Terragrunt does not write, and run again.',
    };
  }
  return (
    offLimitsRefusal(analysis, parentOf(path), name) ??
    offLimitsRefusal(analysis, parentOf(source.path), posix.basename(source.path)) ??
    unreadableRefusal(analysis, model) ??
    (source.isLossy ? lossRefusal(file) : undefined)
  );
}

function lossRefusal({ path, model: { source } }: File): Refusal {
  const start = source.text.indexOf(REPLACEMENT);
  return {
    code: 'unreadable-file',
    reason: `The rewrite needs a change in ${path}, where a comment holds a character that is not UTF-8, which writing the file would lose.`,
    hint: 'Save that file as UTF-8, and run again.',
    place: { source, start, end: start + 1 },
  };
}

export function callGraphRefusal({ message }: CallGraphError): Refusal {
  return {
    code: 'call-graph',
    reason: `The instances of this module cannot be listed: ${message}.`,
    hint: 'Break the cycle or flatten the calls, and run again.',
  };
}
