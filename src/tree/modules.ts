import type { Block } from './block.js';
import { testRunsOf } from './readers.js';
import type { Module } from './module.js';
import type { ModuleInstance } from '../analysis/module-instance.js';

/** A module and those that call it, directly or through others. */
export function withCallers({ analysis, model, session }: Module): Module[] {
  return Array.from(analysis.project.withCallers(model), (each) => session.moduleOf(each));
}

/** A module and those that it calls, directly or through others. */
export function withCallees({ analysis, model, session }: Module): Module[] {
  return Array.from(analysis.project.withCallees(model), (each) => session.moduleOf(each));
}

/** The module of an instance. `near` is any module of the same run. */
export function moduleOf(instance: ModuleInstance, near: Module): Module {
  return near.session.moduleOf(instance.module);
}

/** Why a module may have callers out of sight, for a sentence; undefined if it cannot. */
export function whyLibrary({ analysis, model }: Module): string | undefined {
  return analysis.roots.whyLibrary(model);
}

/** The module with its inputs unknown, which shows what holds for every caller. */
export function withOpenInputs({ analysis, model }: Module): ModuleInstance {
  return analysis.alone(model);
}

/** A module's top-level blocks with one keyword. Unlike `find`, it also gives those in override files. */
export function topLevelBlocks(module: Module, keyword: string): Block[] {
  return module.model.blocks(keyword).map((each) => module.nodeOf<Block>(each));
}

/** The `run` blocks that test a module as their top one. */
export function testRunBlocks(module: Module): Block[] {
  return testRunsOf(module.analysis.project, module.model).map((run) => module.nodeOf<Block>(run));
}

/** What the flags say of the deployments, such as `undeployed`. */
export function optionsOf({ analysis }: Module): Module['analysis']['options'] {
  return analysis.options;
}

/** Whether more than one file declares an address, as an override file may. */
export function isOverridden({ model }: Module, address: string): boolean {
  return model.declarations(address).length > 1;
}
