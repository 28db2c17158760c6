// Code that later releases reject, and that therefore shows which releases run it.
import { attributeIn, blocksIn, stringIn } from '../model/body.js';
import { isBarePath } from '../model/calls.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { forEachReference, stepsOf, targetOf } from '../model/references.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Block, Node, Span } from '../syntax/ast.js';
import { isIdentifier } from '../syntax/quote.js';
import type { Place, Source } from '../syntax/source.js';
import { walk } from '../syntax/walk.js';
import { literalKey } from '../values/address.js';
import { featuresIn } from './language-features.js';

export interface RetiredSyntax {
  /** Such as "the quoted type". */
  readonly what: string;
  /** The first release that rejects it. */
  readonly rejectedSince: '0.12' | '0.15';
  readonly place: Place;
}

type Found = readonly [what: string, at: Span];

const byModule = new WeakMap<Module, RetiredSyntax | undefined>();
/** A rewrite makes every module anew, and keeps the files that it did not change. */
const bySource = new WeakMap<Source, Found[]>();

/** The syntax in a module that was retired earliest, if it has any. */
export function retiredSyntaxIn(snapshot: Snapshot, module: Module): RetiredSyntax | undefined {
  return cached(byModule, module, () => {
    const sources = module.files.flatMap(({ role, source }) => (role === 'test' || source.isJson ? [] : source));
    const first = (rejectedSince: '0.12' | '0.15', find: (source: Source) => Found[]): RetiredSyntax | undefined => {
      for (const source of sources) {
        const [[what, at] = []] = find(source);
        if (what && at) return { what, rejectedSince, place: { source, start: at.start, end: at.end } };
      }
      return undefined;
    };
    // In code that 0.11 cannot read, any of these is a mistake, or a block that a later provider does have.
    const mayBeOld = module.hasOldGrammar && sources.every(usesNoLaterFeature);
    const place = mayBeOld ? module.unreadable[0]?.place : undefined;
    if (place) return { what: 'the syntax', rejectedSince: '0.12', place };
    const only011 = (source: Source): Found[] =>
      blocksOf(source).flatMap((block) => onlyIn011(block, snapshot, module));
    const before015 = (source: Source): Found[] =>
      cached(bySource, source, () => blocksOf(source).flatMap((block) => onlyBefore015(block, source)));
    return (mayBeOld ? first('0.12', only011) : undefined) ?? first('0.15', before015);
  });
}

function blocksOf({ file }: Source): Block[] {
  return file.items.filter((item) => item.kind === 'block');
}

function usesNoLaterFeature({ file }: Source): boolean {
  return featuresIn(file).size === 0;
}

function onlyIn011(block: Block, snapshot: Snapshot, module: Module): Found[] {
  const source = block.type === 'module' ? attributeIn(block, 'source') : undefined;
  const isBare = source && isBarePath(snapshot, module.dir, stringIn(block, 'source') ?? '');
  return [
    ...(isBare ? [['the source without "./"', source] as const] : []),
    ...invalidNames(block),
    ...argumentsAsBlocks(block),
    ...blocksAsArguments(block),
    ...oldReferences(block),
  ];
}

const NAMED = /^(resource|data|module|variable|provider)$/;
const RESERVED_VARIABLE = /^(count|depends_on|for_each|lifecycle|locals|provider|providers|source|version)$/;

function invalidNames({ type, labels }: Block): Found[] {
  const name = NAMED.test(type) ? labels.at(-1) : undefined;
  const isInvalid = name && (!isIdentifier(name.value) || (type === 'variable' && RESERVED_VARIABLE.test(name.value)));
  return isInvalid ? [[`the name "${name.value}"`, name]] : [];
}

/** Arguments that take a map, by the types that have them. 0.11 also took a map written as a block. */
const MAP_ARGUMENTS: readonly (readonly [type: RegExp, name: RegExp])[] = [
  [/^(aws_(?!devopsguru_resource_collection$)|azurerm_)/, /^tags$/],
  [/^aws_(instance|spot_instance_request)$/, /^volume_tags$/],
  [/^aws_cloudwatch_metric_alarm$/, /^dimensions$/],
  [/^aws_cloudformation_stack$/, /^parameters$/],
  [/^aws_api_gateway_/, /^(variables|(request|response)_(models|parameters|templates))$/],
  [/^aws_elasticsearch_domain$/, /^advanced_options$/],
  [/^terraform_remote_state$/, /^(config|defaults)$/],
  [/^null_resource$/, /^triggers$/],
  [/^template_(file|dir)$/, /^vars$/],
  [/^random_/, /^keepers$/],
  [/^external$/, /^query$/],
];

function argumentsAsBlocks({ type, labels, items }: Block): Found[] {
  const isArgument = (name: string): boolean => {
    if (type === 'resource' || type === 'data')
      return MAP_ARGUMENTS.some(([types, names]) => names.test(name) && types.test(labels[0]?.value ?? ''));
    if (type === 'module') return name !== 'lifecycle' && name !== '_';
    return type === 'locals' || (type === 'variable' && name === 'default') || (type === 'output' && name === 'value');
  };
  return items.flatMap((item): Found[] =>
    item.kind === 'block' && isArgument(item.type) ? [[`${item.type} written as a block`, item]] : [],
  );
}

const NESTED_BLOCKS: ReadonlyMap<string, RegExp> = new Map([
  ['resource', /^lifecycle$/],
  ['terraform', /^required_providers$/],
  ['provider aws', /^(assume_role|endpoints)$/],
]);

function blocksAsArguments({ type, labels, items }: Block): Found[] {
  const names = NESTED_BLOCKS.get(type === 'provider' ? `${type} ${labels[0]?.value}` : type);
  return items.flatMap((item): Found[] =>
    item.kind === 'attribute' && names?.test(item.name) ? [[`${item.name} written as an argument`, item]] : [],
  );
}

const NO_RESOURCE = /^(var|local|module|path|terraform|count|self)$/;
const REMOTE_STATE_ATTRIBUTE = /^(backend|config|defaults|outputs|workspace)$/;

function oldReferences(block: Block): Found[] {
  const references: Found[] = [];
  forEachReference(block, (reference, root) => {
    const { address, used } = targetOf(root, stepsOf(reference));
    const step = stepsOf(reference)[used];
    if (step?.kind !== 'attribute-step' || NO_RESOURCE.test(root)) return;
    if (step.name === 'count') references.push([`${address}.count`, reference]);
    else if (address.startsWith('data.terraform_remote_state.') && !REMOTE_STATE_ATTRIBUTE.test(step.name))
      references.push(['the output of a remote state without ".outputs"', reference]);
  });
  return references;
}

function onlyBefore015(block: Block, { file }: Source): Found[] {
  const type = attributeIn(block, 'type')?.value;
  if (block.type === 'variable') return type?.kind === 'template' ? [['the quoted type', type]] : [];
  const uses: Found[] = [];
  const ignored = blocksIn(block, 'lifecycle').flatMap((each) => attributeIn(each, 'ignore_changes')?.value ?? []);
  for (const list of ignored)
    if (list.kind === 'tuple' && list.elements.some((each) => literalKey(each) === '*'))
      uses.push(['"*" in ignore_changes', list]);
  if (!file.functions.has('list') && !file.functions.has('map')) return uses;
  walk(block, (node) => {
    if (mayGoUnevaluated(node) || (block.type === 'output' && node === type)) return false;
    if (node.kind === 'call' && (node.name === 'list' || node.name === 'map')) uses.push([`${node.name}()`, node]);
    return true;
  });
  return uses;
}

/** A call of a retired function fails only when it is evaluated. The second argument of `convert` is a type. */
function mayGoUnevaluated(node: Node): boolean {
  switch (node.kind) {
    case 'conditional':
    case 'for':
    case 'for-directive':
    case 'if-directive':
      return true;
    case 'binary':
      return node.operator === '&&' || node.operator === '||';
    case 'call':
      return node.name === 'try' || node.name === 'can' || node.name === 'convert';
    case 'block':
      return node.type === 'content';
    default:
      return false;
  }
}
