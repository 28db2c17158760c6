// Where a root's code can set a new variable, so that each deployment gets its own pins.
import type { Deployment } from '../../analysis/deployment.js';
import { assignmentsOf, modulesGiven } from '../../flow/assignments.js';
import { cached } from '../../model/groups.js';
import type { Source } from '../../syntax/source.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { File } from '../../tree/file.js';
import { fileRefusal } from '../../tree/guards.js';
import type { Module } from '../../tree/module.js';
import { areSamePins, NO_PINS, type Pins } from './pins.js';

/** A variable file or a Terragrunt file, with the line in it that sets the list. Without a file, the variable's default. */
export interface Place {
  readonly file?: File;
  readonly beside?: Attribute | undefined;
}

export const DEFAULT: Place = {};

export interface RootPins {
  readonly byPlace: ReadonlyMap<Place, Pins>;
  /** Those that have no place of their own, and get no pins. */
  readonly unserved: readonly Deployment[];
}

export interface NewInput {
  readonly module: Module;
  readonly name: string;
  /** The variable that the list comes through. */
  readonly beside: Block | undefined;
  readonly mayUseDefault: boolean;
}

/** Chooses for each deployment the place where its list is written, or else the nearest that gives no other the wrong pins. */
export function placeInRoot(input: NewInput, wanted: ReadonlyMap<Deployment, Pins>): RootPins {
  const placesOf = placesFor(input, [...wanted.keys()]);
  const readers = new Map<Place, Deployment[]>();
  for (const [deployment, places] of placesOf)
    for (const place of places) cached(readers, place, () => []).push(deployment);

  const byPlace = new Map<Place, Pins>();
  const pinsOf = (deployment: Deployment): Pins =>
    byPlace.get(placesOf.get(deployment)?.findLast((place) => byPlace.has(place)) as Place) ?? NO_PINS;
  const above = (place: Place, deployment: Deployment): readonly Place[] => {
    const places = placesOf.get(deployment) ?? [];
    return places.slice(places.indexOf(place) + 1);
  };
  const suits = (place: Place, pins: Pins, other: Deployment): boolean => {
    const own = wanted.get(other) ?? NO_PINS;
    const canOverride = above(place, other).some((each) => byPlace.has(each) || readers.get(each)?.length === 1);
    return own.size === 0 || areSamePins(own, pins) || canOverride;
  };
  const choose = (deployment: Deployment, pins: Pins): void => {
    const places = placesOf.get(deployment) ?? [];
    const written =
      places.findLast(({ beside }) => beside) ?? (deployment.sets(input.beside?.address ?? '') ? [] : DEFAULT);
    const nearestFirst = [written, places.toReversed()].flat().filter((place) => places.includes(place));
    for (const place of nearestFirst) {
      if (above(place, deployment).some((each) => byPlace.has(each))) continue;
      const taken = byPlace.get(place);
      if (taken && areSamePins(taken, pins)) return;
      if (taken || !readers.get(place)?.every((other) => suits(place, pins, other))) continue;
      byPlace.set(place, pins);
      return;
    }
  };

  for (const [deployment, pins] of wanted) if (pins.size > 0) choose(deployment, pins);
  // A deployment with nothing deployed should not inherit the pins of another.
  for (const [deployment, pins] of wanted) if (!areSamePins(pinsOf(deployment), pins)) choose(deployment, pins);
  const unserved = [...wanted].filter(([deployment, pins]) => pins.size > 0 && !areSamePins(pinsOf(deployment), pins));
  return { byPlace, unserved: unserved.map(([deployment]) => deployment) };
}

/** The places that each deployment reads and that may be edited. Later ones win. */
function placesFor(input: NewInput, deployments: readonly Deployment[]): Map<Deployment, readonly Place[]> {
  const { module, name, beside, mayUseDefault } = input;
  const lines = beside && deployments.length > 0 ? assignmentsOf(module, beside.name) : [];
  const files = deployments.length > 0 ? module.readableInputFiles : [];
  const byPath = new Map<string, Place | undefined>();
  const placeAt = (path: string): Place | undefined =>
    cached(byPath, path, () => {
      const file = files.find(({ model }) => model.source.path === path);
      if (!file || fileRefusal(file) || modulesGiven(file, name).length > 0) return undefined;
      const [line, another] = lines.filter(({ attribute }) => attribute.file === file);
      // Of two lines, as in the branches of a conditional, neither is sure to count.
      const isCertain = line && !another && !line.attribute.closest('conditional');
      return { file, beside: isCertain ? line.attribute : undefined };
    });
  return new Map(
    deployments.map((deployment) => {
      const paths = [
        ...mergedFiles(deployment).map(({ path }) => path),
        ...(deployment.environment.pool ? [] : deployment.variableFiles),
      ];
      // A module that Terragrunt deploys may get further units, which must start without pins.
      const first = mayUseDefault && !deployment.unit ? [DEFAULT] : [];
      return [deployment, [...first, ...paths.flatMap((path) => placeAt(path) ?? [])]];
    }),
  );
}

/** The Terragrunt files whose `inputs` are sure to count. A deep merge would mix the pins of two, so it leaves only the last. */
function mergedFiles({ unit }: Deployment): Source[] {
  const [layers = [], ...others] = unit?.variants.map(({ settings }) => settings.layers) ?? [];
  const areAllUsable = others.length === 0 && !layers.some(({ isDeep }) => isDeep);
  return (areAllUsable ? layers : layers.slice(-1)).map(({ config }) => config.source);
}
