// What the built-in transforms use beyond the public API, as `#analysis`. Nothing here is promised to users.
export { compareTexts } from './analysis/agreement.js';
export type { Deployment } from './analysis/deployment.js';
export type { Expansion } from './analysis/expansion.js';
export { EXPRESSION_SYNTAX } from './analysis/language-features.js';
export type { ModuleInstance } from './analysis/module-instance.js';
export { normalisationOf } from './analysis/normalised-attributes.js';
export { listOf } from './analysis/options.js';
export { gateOf } from './analysis/secrets/gate.js';
export { declarationsNamed, declarationsOf } from './engine/named-declarations.js';
export { AddressPattern } from './engine/selection.js';
export {
  absencesAround,
  behindPrivateLocal,
  failsWithoutInstance,
  instanceTestIn,
  isErrorCaught,
  skipsOperand,
} from './flow/absence.js';
export { isEquality, isZeroOrOne, orEmpty } from './flow/any-input.js';
export { arriving } from './flow/arriving.js';
export { assignmentsOf } from './flow/assignments.js';
export { attributeReads } from './flow/attribute-reads.js';
export { callOf, callsOn, instancesAtSource, instancesOrOpen, isReachedThrough } from './flow/call-paths.js';
export { arePositional, isListValue, isMapValue, isSetValue, pairsOf } from './flow/collection-values.js';
export { confirmationOfIndex } from './flow/confirmed-index.js';
export { consumerOf } from './flow/consumers.js';
export { declaredTypeAt, hasTypedOutputs } from './flow/declared-types.js';
export {
  addressesNamedIn,
  dependenciesOf,
  feeds,
  isHeldBy,
  isInDataSource,
  mayBePostponed,
  referencesFeeding,
  resourcesNamedIn,
} from './flow/dependencies.js';
export { Fingerprints, isGenerated, underlyingValue } from './flow/fingerprints.js';
export { factsOf, keepsElements } from './flow/functions.js';
export { argumentGiving, describeInput, type Input, inputBehind } from './flow/inputs.js';
export { instancesOf, Iteration, iterationsAt } from './flow/iterations.js';
export { blocksWithUncertainKeys } from './flow/keys-known-at-plan.js';
export { listOutputOf, type NamedList } from './flow/list-outputs.js';
export { behindLocals, localOf, localValue } from './flow/locals.js';
export { ignoresKeys } from './flow/order/ignored.js';
export type { KeyOrder } from './flow/order/pins.js';
export { type OrderRequirement, ordersBehind } from './flow/order/sources.js';
export { isOutput, otherReaders } from './flow/other-readers.js';
export { contradict, isAlwaysEvaluated, type Outcomes, outcomesAt, outcomesOf } from './flow/outcomes.js';
export { readersOfPart } from './flow/part-readers.js';
export { ANY, endOfSplat, FLAT, instanceStepIn, KEY, type Path } from './flow/paths.js';
export {
  choicesIn,
  haveSameInstances,
  instanceCode,
  instancesIn,
  isFixedKey,
  isOwnKey,
  iterationsPicked,
  ownKeyOf,
  pickedBy,
  type PickedInstance,
} from './flow/picked-instances.js';
export { type Configuration, configurationBehind } from './flow/provider-configurations.js';
export { listsInSchema } from './flow/provider-schema.js';
export {
  currentElementAt,
  inCallee,
  inCaller,
  inLoop,
  iterationsForAnyInput,
  mayPass,
} from './flow/related-iterations.js';
export { convertsTo, hasOneElementType, isAlwaysText } from './flow/result-types.js';
export { attributeBehind, attributeBeside, compareValues, sharesSource } from './flow/sameness.js';
export { attributeNames, isBareName, Selection, stepsIn, withSteps, writtenPart } from './flow/selection.js';
export {
  decidingSourcesOf,
  describeSource,
  expressionsBehind,
  mayBeNull,
  type ResourceSource,
  type Source,
  sourcesOf,
} from './flow/sources.js';
export { isEmptyCollection, unfilteredValue } from './flow/unfiltered.js';
export {
  areDistinctKeys,
  evaluateIn,
  hasKeysKnownAfterApply,
  isInvalid,
  isKnownAfterApply,
  itemsOf,
  valuesOf,
} from './flow/values.js';
export { agreementWithState, keysInState } from './migrate/deployed-instances.js';
export {
  describeOrigins,
  doubtful,
  libraryRefusal,
  notKnown,
  secretAddress,
  unseenCallers,
  wayToRead,
  whereIs,
} from './migrate/evidence.js';
export { planMoves } from './migrate/moves.js';
export { guardNewOutput } from './migrate/new-outputs.js';
export { type KeysCode, unservedCallers } from './migrate/publishing/publish.js';
export { requireFeature } from './migrate/requested-moves.js';
export { isLocalSource } from './model/calls.js';
export { addTo, cached } from './model/groups.js';
export { UsageError } from './model/usage-error.js';
export { RESERVED_VARIABLES } from './model/validity.js';
export { type Bump, bumpsIn } from './refactor/bump/bumps.js';
export type { Release } from './refactor/bump/release.js';
export { addDependencies } from './refactor/depends-on.js';
export { expectUpdateAt } from './refactor/expected-updates.js';
export type { AnalyzedBlock } from './refactor/extract/analyzed-block.js';
export { addToLifecycle, carryIgnoring, ignores, ignoresWhole, stopIgnoring } from './refactor/ignore-changes.js';
export { isMovable, moveIntoModule } from './refactor/into-module/move.js';
export {
  copyOfLoop,
  fitsOneLine,
  holdsComments,
  objectInPlaceOf,
  replaceMergingStrings,
} from './refactor/keep-layout.js';
export { mayBeBlank, type OptionalId, optionalIdOf } from './refactor/keys/blanks.js';
export { chooseKey, type NoKey } from './refactor/keys/choose.js';
export { type CountedList, countedListOf } from './refactor/keys/counted-list.js';
export { areNamed, distinctItemKeyOf, type ItemKey, itemKeyOf } from './refactor/keys/item-keys.js';
export { type ListCode, listCodeOf } from './refactor/keys/list-code.js';
export { constantsIn, namesFor, namesForId, nounFor, shortestNames } from './refactor/keys/producer-names.js';
export { repeatsIn } from './refactor/keys/repeats.js';
export { keyOf, type KeyRule } from './refactor/keys/rule.js';
export {
  convertReaders,
  type DeclaredPart,
  declaredPartOf,
  mapTypeFor,
  readersToConvert,
  whyNotRetyped,
} from './refactor/list-to-map.js';
export { freeName, loopName, namesIn, singular } from './refactor/loop-names.js';
export { LostDependencies } from './refactor/lost-dependencies.js';
export { renameAll } from './refactor/move-block.js';
export { addOutput, addVariable, existingName } from './refactor/pass-value.js';
export type { Confirmed } from './refactor/pin-order/deployed-keys.js';
export {
  collectionId,
  needsPin,
  pinOrder,
  type PinPlan,
  pinRefusal,
  planPins,
} from './refactor/pin-order/pin-order.js';
export { holdsCollection } from './refactor/pin-positions/origin.js';
export type { Pins } from './refactor/pin-positions/pins.js';
export { PinSupply } from './refactor/pin-positions/supply.js';
export { declarePlannedValues, evaluateNewCode } from './refactor/planned-values.js';
export { prefixed } from './refactor/position-keys/keys.js';
export { type PositionKeys, positionKeysOf } from './refactor/position-keys/trace.js';
export { type PassedProvider, passProviders, replaceAliases } from './refactor/providers.js';
export { servesImports } from './refactor/rekey/addresses.js';
export { fitsKeys, onlyKeysIn, storedKeyAt } from './refactor/rekey/key-in-state.js';
export { type KeyLocation, keyLocationsOf } from './refactor/rekey/key-locations.js';
export { type KeyPairs, planKeyMoves } from './refactor/rekey/moves.js';
export { readerEdits } from './refactor/rekey/readers.js';
export { type KeyPair, type OldKeyLookup, type ReaderEdit, uneditable } from './refactor/rekey/rekeying.js';
export { Removals } from './refactor/removals.js';
export { removeCopies } from './refactor/remove-copies.js';
export { isInputRead, removeInput } from './refactor/remove-input.js';
export { unshadow } from './refactor/unshadow.js';
export { isIdentifier, quote } from './syntax/quote.js';
export {
  addressPrefixOf,
  argumentAround,
  argumentOf,
  contentOf,
  enabledOf,
  forEachOf,
  isDependency,
  lifecycleWith,
  repetitionOf,
} from './tree/blocks.js';
export { callerReferences } from './tree/caller-references.js';
export { codeIdOf, dottedNameOf } from './tree/code-id.js';
export { copyOf, copyWith, type Substitute } from './tree/copy.js';
export { draftOf } from './tree/draft.js';
export {
  branchesOf,
  callOn,
  isBlankLiteral,
  isMultiline,
  meansTheSameAnywhere,
  mentions,
  traversalsIn,
} from './tree/expressions.js';
export { fileRefusal, siteRefusal } from './tree/guards.js';
export {
  isOverridden,
  moduleOf,
  optionsOf,
  testRunBlocks,
  topLevelBlocks,
  whyLibrary,
  withCallees,
  withCallers,
  withOpenInputs,
} from './tree/modules.js';
export { bySourceOrder } from './tree/node.js';
export { excerptWith } from './tree/part.js';
export { constraintBelow, rootsBelow } from './tree/provider-releases.js';
export {
  configurationIn,
  configurationOf,
  configurationsIn,
  configurationUses,
  overrideOfConfiguration,
  ownConfiguration,
  passedProviders,
  providerOf,
  withoutProviderKey,
} from './tree/providers.js';
export { runsAtDestroy } from './tree/provisioners.js';
export { fileAndLine, isRefusal, listed, onlyFlag, PULL_STATE } from './tree/refusal.js';
export { blocksWithSeveralInstances, mayHaveSeveral, repeatedWith } from './tree/repeated-blocks.js';
export { isSameCode } from './tree/same-code.js';
export { areWrittenAlike, itemsByName, shapeOf } from './tree/shapes.js';
export { expressionsNaming, withNameChanged } from './tree/spelled-names.js';
export type { Move, MovePlan } from './tree/state-changes.js';
export { binderAt } from './tree/traversal.js';
export { type InstanceKey, joinAddress, keySuffix } from './values/address.js';
export { objectValue, stringValue, tupleValue, unknownValue } from './values/construct.js';
export { textOf } from './values/convert.js';
export { Derivation } from './values/lineage.js';
export { deepMarks, joinMarks, originsOf, UNMARKED } from './values/marks.js';
export { outlinesOf, outlinesOfJoined } from './values/outlines.js';
export { isPrimitiveType, typeOf } from './values/types.js';
export { keysTimingOf, timingOf, worstTiming } from './values/unknowns.js';
export type { Marks, Value } from './values/value.js';
export { damagedState } from './migrate/evidence.js';
