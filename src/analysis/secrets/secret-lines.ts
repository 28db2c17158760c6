// The lines of a file in which a secret is written. No code frame shows one, nor does the context of a diff.
import { posix } from 'node:path';
import { attributeIn } from '../../model/body.js';
import { isVariableFile } from '../../model/file-names.js';
import { addTo, cached } from '../../model/groups.js';
import { addressOfBlock, type Module } from '../../model/module.js';
import { parentOf } from '../../model/paths.js';
import type { Node, Span } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import { childrenOf } from '../../syntax/walk.js';
import type { Analysis } from '../analysis.js';
import type { Deployment } from '../deployment.js';
import { constantValue, isSensitive } from '../variables.js';
import { gateOf } from './gate.js';
import { mayNameSecret } from './provider-secrets.js';

/** The deployments that read each variable file. */
const readersByAnalysis = new WeakMap<Analysis, Map<string, Deployment[]>>();

/** Whether a secret is written in a line, counted from 1, of a file that parses. */
export function isSecretLine(analysis: Analysis, source: Source, lineNumber: number): boolean {
  const { text, path, file } = source;
  const line = source.spanOfLine(lineNumber);
  const item = file.items.find((each) => overlaps(each, line));
  if (isVariableFile(posix.basename(path)))
    return item?.kind === 'attribute' && holdsText(item.value, line) && assignsSecret(analysis, path, item.name);

  const model = analysis.project.moduleAt(parentOf(path));
  const hasText = (item !== undefined && holdsText(item, line)) || file.comments.some((each) => overlaps(each, line));
  if (!model || !hasText) return false;
  const gate = gateOf({ analysis, model });
  const written = text.slice(line.start, line.end);
  if (gate.redact(written) !== written) return true;
  if (item?.kind !== 'block') return false;
  const fallback = item.type === 'variable' ? attributeIn(item, 'default') : undefined;
  if (fallback && holdsText(fallback.value, line) && isSecretVariable(analysis, model, addressOfBlock(item)))
    return true;
  return nodesIn(item, line).some(
    (node) =>
      node.kind === 'template' &&
      node.parts.every(({ kind }) => kind === 'text') &&
      gate.whySecret(constantValue(node)) !== undefined,
  );
}

function overlaps(node: Span, line: Span): boolean {
  return node.start < line.end && line.start < node.end;
}

function nodesIn(node: Node, line: Span): Node[] {
  return overlaps(node, line) ? [node, ...childrenOf(node).flatMap((child) => nodesIn(child, line))] : [];
}

/** A null, a switch, a bracket or an empty text gives nothing away. */
function holdsText(value: Node, line: Span): boolean {
  return nodesIn(value, line).some(({ kind }) => kind === 'text' || kind === 'number' || kind === 'bare-key');
}

function isSecretVariable(analysis: Analysis, model: Module, address: string): boolean {
  const gate = gateOf({ analysis, model });
  return (
    isSensitive(model, address) ||
    analysis.instancesOf(model).some((instance) => gate.whySecret(instance.valueOf(address)) !== undefined)
  );
}

function assignsSecret(analysis: Analysis, path: string, name: string): boolean {
  const address = `var.${name}`;
  const readers = (readersOf(analysis).get(path) ?? []).filter(({ root }) => root.module.block(address));
  return (
    mayNameSecret(name) ||
    readers.some((each) => !gateOf({ analysis, model: each.root.module }).mayPrint(each.input(address)))
  );
}

function readersOf(analysis: Analysis): Map<string, Deployment[]> {
  return cached(readersByAnalysis, analysis, () => {
    const readers = new Map<string, Deployment[]>();
    for (const root of analysis.roots.inside.values())
      for (const each of analysis.deploymentsOf(root))
        for (const file of each.variableFiles) addTo(readers, file, each);
    return readers;
  });
}
