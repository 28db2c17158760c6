// What the built-in transforms use beyond the public API, as `#analysis`. Nothing here is promised to users.
export { compareTexts } from './analysis/agreement.js';
export type { Deployment } from './analysis/deployment.js';
export { type Expansion } from './analysis/expansion.js';
export { EXPRESSION_SYNTAX } from './analysis/language-features.js';
export type { ModuleInstance } from './analysis/module-instance.js';
export { normalisationOf } from './analysis/normalised-attributes.js';
export { listOf } from './analysis/options.js';
export { gateOf } from './analysis/secrets/gate.js';
export { render } from './edit/resolve.js';
export { attributeReads } from './flow/attribute-reads.js';
export { type Element, Iteration, instancesOf, iterationsAt } from './flow/iterations.js';
export { copyOf, type Substitute, copyWith } from './tree/copy.js';
export {
  checkVersions,
  describeOrigins,
  doubtful,
  libraryRefusal,
  notKnown,
  secretAddress,
  unreadableInputs,
  unseenCallers,
  whereIs,
} from './migrate/evidence.js';
export { fileRefusal, siteRefusal } from './tree/guards.js';
export { type InstanceMoves, planMoves } from './migrate/moves.js';
export { type Move, type MovePlan } from './tree/state-changes.js';
export { guardNewOutput } from './migrate/new-outputs.js';
export { binderOf } from './tree/expression.js';
export { fileAndLine, isRefusal, listed } from './tree/refusal.js';
export { AddressPattern } from './engine/selection.js';
export { attributeIn } from './model/body.js';
export { addTo, cached } from './model/groups.js';
export { addressesIn, forEachReference, rootOf, targetOf } from './model/references.js';
export { UsageError } from './model/usage-error.js';
export type * as ast from './syntax/ast.js';
export { isIdentifier, quote } from './syntax/quote.js';
export { type InstanceKey, joinAddress, keySuffix, literalKey } from './values/address.js';
export { compareText, objectValue, stringValue, tupleValue, unknownValue } from './values/construct.js';
export { textOf } from './values/convert.js';
export { identityOf } from './values/equality.js';
export { Derivation } from './values/lineage.js';
export { deepMarks, joinMarks, originsOf, UNMARKED } from './values/marks.js';
export { isPrimitiveType, typeOf } from './values/types.js';
export { keysTimingOf, timingOf, worstTiming } from './values/unknowns.js';
export type { Marks, Type, Value } from './values/value.js';
export { declarationsNamed, declarationsOf } from './engine/named-declarations.js';
export { RESERVED_VARIABLES } from './model/validity.js';
export type { AnalyzedBlock } from './refactor/extract/analyzed-block.js';
export type { Words } from './refactor/extract/names.js';
export { hasNestedBlocks } from './refactor/extract/nested-blocks.js';
export { argumentAround, expectUpdateAt } from './refactor/expected-updates.js';
export { isMovable, moveIntoModule } from './refactor/into-module/move.js';
export { renameAll } from './refactor/move-block.js';
export { addOutput, addVariable, existingName } from './refactor/pass-value.js';
export {
  copyOfLoop,
  fitsOneLine,
  holdsComments,
  objectInPlaceOf,
  replaceMergingStrings,
} from './refactor/keep-layout.js';
export { listCodeOf } from './refactor/keys/list-code.js';
export { repeatsIn } from './refactor/keys/repeats.js';
export {
  convertReaders,
  type DeclaredPart,
  declaredPartOf,
  mapTypeFor,
  readersToConvert,
  whyNotRetyped,
} from './refactor/list-to-map.js';
export { namesIn } from './refactor/loop-names.js';
export { LostDependencies } from './refactor/lost-dependencies.js';
export { arePositional, isListValue, isMapValue, isSetValue, pairsOf } from './flow/collection-values.js';
export { confirmationOfIndex } from './flow/confirmed-index.js';
export { consumerOf } from './flow/consumers.js';
export { Fingerprints, isGenerated, underlyingValue } from './flow/fingerprints.js';
export { keepsElements } from './flow/functions.js';
export { ignoresKeys } from './flow/order/ignored.js';
export { blocksWithUncertainKeys } from './flow/keys-known-at-plan.js';
export { readersOfPart } from './flow/part-readers.js';
export {
  currentElementAt,
  inCallee,
  inCaller,
  inLoop,
  iterationsForAnyInput,
  mayPass,
} from './flow/related-iterations.js';
export { attributeNames, isBareName, Selection, stepsIn, withSteps, writtenPart } from './flow/selection.js';
export { isEmptyCollection, unfilteredValue } from './flow/unfiltered.js';
export { isOverridden } from './tree/modules.js';
export { mayHaveSeveral } from './tree/repeated-blocks.js';
export { isSameCode } from './tree/same-code.js';
export { isEquality, isZeroOrOne, orEmpty } from './flow/any-input.js';
export { argumentsBehind } from './flow/calls.js';
export { declaredTypeAt, hasTypedOutputs } from './flow/declared-types.js';
export { arriving } from './flow/arriving.js';
export { constraintBelow, rootsBelow } from './tree/provider-releases.js';
export { expressionsNaming, withNameChanged } from './tree/spelled-names.js';
export type { KeyOrder } from './flow/order/pins.js';
export { type OrderRequirement, ordersBehind } from './flow/order/sources.js';
export { listsInSchema } from './flow/provider-schema.js';
export type { Confirmed } from './refactor/pin-order/deployed-keys.js';
export {
  collectionId,
  needsPin,
  pinOrder,
  type PinPlan,
  pinRefusal,
  planPins,
} from './refactor/pin-order/pin-order.js';
export { behindLocals, localOf, localValue } from './flow/locals.js';
export { isOutput, otherReaders } from './flow/other-readers.js';
export {
  ANY,
  endOfSplat,
  FLAT,
  instanceStepIn,
  KEY,
  partsOf,
  type Path,
  pathThrough,
  withinElement,
  withinProperty,
} from './flow/paths.js';
export {
  describeSource,
  expressionsBehind,
  mayBeNull,
  type Source,
  sourcesOf,
  type ResourceSource,
} from './flow/sources.js';
export { attributeBehind, attributeBeside, compareValues, sharesSource } from './flow/sameness.js';
export { areDistinctKeys, evaluateIn, hasLateKeys, isInvalid, isLate, itemsOf, valuesOf } from './flow/values.js';
export { addToLifecycle, carryIgnoring, ignores, stopIgnoring } from './refactor/ignore-changes.js';
export { freeName, loopName, singular } from './refactor/loop-names.js';
export {
  addressPrefixOf,
  argumentOf,
  contentOf,
  enabledOf,
  forEachOf,
  isDependency,
  lifecycleWith,
  repetitionOf,
} from './tree/blocks.js';
export {
  branchesOf,
  callOn,
  isBlankLiteral,
  isMultiline,
  meansTheSameAnywhere,
  mentions,
  traversalsIn,
} from './tree/expressions.js';
export {
  optionsOf,
  testRunBlocks,
  topLevelBlocks,
  whyLibrary,
  withCallers,
  withOpenInputs,
  moduleOf,
  withCallees,
} from './tree/modules.js';
export {
  configurationIn,
  configurationName,
  configurationOf,
  configurationsIn,
  configurationUses,
  overrideOfConfiguration,
  ownConfiguration,
  passedProviders,
  providerOf,
  withoutProviderKey,
} from './tree/providers.js';
export { blocksWithSeveralInstances, repeatedWith } from './tree/repeated-blocks.js';
export { chooseKey, type NoKey } from './refactor/keys/choose.js';
export type { ListCode } from './refactor/keys/list-code.js';
export { keyOf, type KeyRule } from './refactor/keys/rule.js';
export { type PassedProvider, passProviders, replaceAliases } from './refactor/providers.js';
export { Removals } from './refactor/removals.js';
export { removeCopies } from './refactor/remove-copies.js';
export { isInputRead, removeInput } from './refactor/remove-input.js';
export {
  absencesAround,
  behindPrivateLocal,
  failsWithoutInstance,
  instanceTestIn,
  isErrorCaught,
  skipsOperand,
} from './flow/absence.js';
export { assignmentsOf } from './flow/assignments.js';
export { callOf, callsOn, instancesAtSource, instancesOrOpen, isReachedThrough } from './flow/call-paths.js';
export {
  addressesNamedIn,
  dependenciesOf,
  feeds,
  isHeldBy,
  isInDataSource,
  referencesFeeding,
  resourcesNamedIn,
  mayBePostponed,
} from './flow/dependencies.js';
export { factsOf } from './flow/functions.js';
export { argumentGiving, describeInput, type Input, inputBehind } from './flow/inputs.js';
export { convertsTo, hasOneElementType, isAlwaysText } from './flow/result-types.js';
export { callerReferences } from './tree/caller-references.js';
export { bySourceOrder } from './tree/node.js';
export { excerptWith } from './tree/part.js';
export { itemsByName, shapeOf, areWrittenAlike } from './tree/shapes.js';
export { contradict, isAlwaysEvaluated, type Outcomes, outcomesAt, outcomesOf } from './flow/outcomes.js';
export { agreementWithState, keysInState } from './migrate/deployed-instances.js';
export { servesImports } from './refactor/rekey/addresses.js';
export { type KeyLocation, keyLocationsOf, storedKeyAt } from './refactor/rekey/key-in-state.js';
export { type KeyPairs, planKeyMoves } from './refactor/rekey/moves.js';
export { readerEdits } from './refactor/rekey/readers.js';
export { type KeyPair, type OldKeyLookup, type ReaderEdit, uneditable } from './refactor/rekey/rekeying.js';
export { unshadow } from './refactor/unshadow.js';
export { codeIdOf, dottedNameOf } from './tree/code-id.js';
export { draftOf } from './tree/draft.js';
export { runsAtDestroy } from './tree/provisioners.js';
export { binderAt } from './tree/traversal.js';
export {
  choicesIn,
  haveSameInstances,
  instanceCode,
  instancesIn,
  isFixedKey,
  isOwnKey,
  iterationsPicked,
  ownKeyOf,
  type PickedInstance,
  pickedBy,
} from './flow/picked-instances.js';
export { type Configuration, configurationBehind } from './flow/provider-configurations.js';
export { requireFeature } from './migrate/requested-moves.js';
export { addDependencies } from './refactor/depends-on.js';
