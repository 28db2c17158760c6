import { walk } from '../syntax/walk.js';
import { unwrap } from '../model/body.js';
import { cached } from '../model/groups.js';
import type { Expression, Node } from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import { CALL_ARGUMENTS, GIVEN, type GraphNode } from './graph.js';
import { type Impact, type NodePair, SIDES } from './impact.js';
import { EXPANDING_PARTS, type Part } from './parts.js';

/** What the code between the inputs and the edits says about the values that matter. */
export interface Hints {
  /** The attributes that it reads, and the texts that it holds. */
  readonly mentions: Set<string>;
  /** The words in the types and names of the edited blocks, such as "bucket". */
  readonly words: ReadonlySet<string>;
  /** The last names of the references that it writes as an element of a list. */
  readonly listed: Set<string>;
  /** For the last name of a reference, the texts that the code compares it with. */
  readonly comparedWith: Map<string, Set<string>>;
}

/** The variables and written-out local values that reach the edits, and that a user would change next. */
export class InputSearch {
  readonly hints: Hints;
  /** For each edited node, the inputs that reach its edits or its instances. */
  readonly byEdit = new Map<NodePair, NodePair[]>();
  readonly #above = new Map<GraphNode, ReadonlySet<GraphNode>>();
  readonly #read = new Set<Part>();

  constructor(private readonly impact: Impact) {
    const words = new Set(impact.edited.flatMap(({ node }) => node.address.split(/[._-]/)));
    this.hints = { mentions: new Set(), words, listed: new Set(), comparedWith: new Map() };
    const found = impact.edited.map((pair) => {
      const nodes = SIDES.flatMap((side) => {
        const node = pair[side];
        const parts = pair.isOneSided ? pair.partNames : [...pair.edited];
        return node && !node.declaration.isOneTime
          ? [...this.#inputsThrough(node, [...parts, ...EXPANDING_PARTS])]
          : [];
      });
      return [pair, nodes] as const;
    });
    const reaching = new Set(found.flatMap(([, nodes]) => nodes));
    for (const [pair, nodes] of found) {
      const inputs = [...new Set(nodes.map((node) => impact.pairOf(node)))];
      this.byEdit.set(
        pair,
        inputs.filter((input) => this.#isInput(input, reaching)),
      );
    }
  }

  /**
   * A local value is an input only while both sides read it, since a transform may put its value in its place. The same
   * goes for a variable whose call gains an argument, which may hold that value in another form.
   */
  #isInput(pair: NodePair, reaching: ReadonlySet<GraphNode>): boolean {
    const { old, new: fresh } = pair;
    if (!old || !fresh || this.impact.reached.has(pair)) return false;
    const isReadByBoth = reaching.has(old) && reaching.has(fresh);
    if (old.keyword === 'locals') return isReadByBoth;
    const [before, after] = [old, fresh].map((node) => node.path.call?.declaration.parts);
    return isReadByBoth || [...(after?.keys() ?? [])].every((name) => before?.has(name) || CALL_ARGUMENTS.has(name));
  }

  #inputsThrough(node: GraphNode, parts: readonly string[]): Set<GraphNode> {
    const inputs = new Set<GraphNode>();
    const { call } = node.path;
    const above = parts.flatMap((name) => {
      const part = node.part(name);
      if (part) this.#takeHints(part);
      return name === 'depends_on' ? [] : node.dependenciesOf(name);
    });
    for (const next of call ? [...above, call] : above) for (const input of this.#inputsOf(next)) inputs.add(input);
    return inputs;
  }

  /** Of a resource only the instances are followed: its attributes are ids, or are compared where they are set. */
  #inputsOf(node: GraphNode): ReadonlySet<GraphNode> {
    return cached(this.#above, node, () => {
      this.#above.set(node, new Set());
      if (this.impact.effects.has(node, 'is-fixed')) return new Set();
      const holdsValue = /^(variable|locals|output)$/.test(node.keyword);
      const inputs = this.#inputsThrough(node, holdsValue ? ['value', GIVEN] : EXPANDING_PARTS);
      const outputs = node.isEnd ? (node.callee?.nodes('output') ?? []) : [];
      for (const output of outputs) for (const input of this.#inputsOf(output)) inputs.add(input);
      const isInput = isSource(node) || (node.keyword === 'variable' && inputs.size === 0);
      return isInput ? inputs.add(node) : inputs;
    });
  }

  #takeHints(part: Part): void {
    if (this.#read.has(part)) return;
    this.#read.add(part);
    const { mentions, listed, comparedWith } = this.hints;
    for (const item of part.items) {
      walk(item, (node) => {
        if (node.kind === 'attribute-step') mentions.add(node.name);
        if (node.kind === 'template' && typeof literalKey(node) === 'string') mentions.add(literalKey(node) as string);
        if (node.kind === 'tuple')
          for (const name of node.elements.flatMap((each) => lastNameOf(each) ?? [])) listed.add(name);
        for (const [tested, literal] of comparisonsIn(node)) {
          const [name, text] = [lastNameOf(tested), literalKey(literal)];
          if (name !== undefined && typeof text === 'string') cached(comparedWith, name, () => new Set()).add(text);
        }
      });
    }
  }
}

/** The pairs of expressions that a node compares, by `==`, `!=` or `contains()`. */
function comparisonsIn(node: Node): [Expression, Expression][] {
  if (node.kind === 'binary' && (node.operator === '==' || node.operator === '!='))
    return [
      [node.left, node.right],
      [node.right, node.left],
    ];
  const [list, tested] = node.kind === 'call' && node.name === 'contains' ? node.args : [];
  return list?.kind === 'tuple' && tested ? list.elements.map((element) => [tested, element]) : [];
}

function lastNameOf(expression: Expression): string | undefined {
  const inner = unwrap(expression);
  const step = inner.kind === 'traversal' ? inner.steps.at(-1) : undefined;
  return step?.kind === 'attribute-step' ? step.name : undefined;
}

/** Whether a value starts here: it comes from outside or from a default, or is written out, and is not computed. */
function isSource(node: GraphNode): boolean {
  if (node.keyword !== 'variable' && node.keyword !== 'locals') return false;
  const written = node.part(node.keyword === 'variable' ? GIVEN : 'value')?.expression;
  if (!written) return true;
  const inner = unwrap(written);
  if (inner.kind === 'template') return node.keyword === 'variable' && literalKey(inner) !== undefined;
  return ['tuple', 'object', 'keyword', 'number'].includes(inner.kind);
}
