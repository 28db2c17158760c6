// The lines of a file in which a secret is written. No code frame shows one, nor does the context of a diff.
import { posix } from 'node:path';
import { attributeIn } from '../../model/body.js';
import { isVariableFile } from '../../model/file-names.js';
import { addressOfBlock, type Module } from '../../model/module.js';
import { parentOf } from '../../model/paths.js';
import type { Node, Span } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import { childrenOf } from '../../syntax/walk.js';
import type { Analysis } from '../analysis.js';
import { deploymentsReading, unitsReading } from '../file-readers.js';
import { literalKey } from '../../values/address.js';
import { constantValue, isSensitive } from '../variables.js';
import { gateOf } from './gate.js';
import { mayNameSecret, namesSecret } from './provider-secrets.js';

/** Whether a secret is written in a line, counted from 1, of a file that parses. */
export function isSecretLine(analysis: Analysis, source: Source, lineNumber: number): boolean {
  const { path, file } = source;
  const line = source.spanOfLine(lineNumber);
  const item = file.items.find((each) => overlaps(each, line));
  if (isVariableFile(posix.basename(path))) {
    if (item?.kind !== 'attribute' || !holdsText(item.value, line)) return false;
    return assignsSecret(analysis, path, item.name) || namesAround(item.value, line).some(namesSecret);
  }
  const hasText = (item !== undefined && holdsText(item, line)) || file.comments.some((each) => overlaps(each, line));
  if (!hasText) return false;
  if (!path.endsWith('.hcl')) {
    const model = analysis.project.moduleAt(parentOf(path));
    return model !== undefined && isSecretIn(analysis, model, source, line);
  }
  const modules = modulesSetBy(analysis, path);
  const names = item && holdsText(item, line) ? namesAround(item, line) : [];
  const givesVariables = names[0] === 'inputs' || (item?.kind === 'block' && /^(variables|run)$/.test(item.type));
  const isSecretName = (name: string): boolean =>
    (givesVariables ? mayNameSecret(name) : namesSecret(name)) || maySetSensitive(analysis, modules, name);
  return names.some(isSecretName) || modules.some((model) => isSecretIn(analysis, model, source, line));
}

/** The modules to which a Terragrunt file or a test gives values. */
function modulesSetBy(analysis: Analysis, path: string): Module[] {
  const dir = parentOf(path);
  const nearby = [dir, ...(posix.basename(dir) === 'tests' ? [parentOf(dir)] : [])];
  const deployed = unitsReading(analysis, path).flatMap(({ filesDir }) => analysis.roots.at(filesDir)?.module ?? []);
  return [...new Set([...deployed, ...nearby.flatMap((each) => analysis.project.moduleAt(each) ?? [])])];
}

/** Where no module is known to read a file, any may. */
function maySetSensitive({ project }: Analysis, readers: readonly Module[], name: string): boolean {
  const address = `var.${name}`;
  return (readers.length > 0 ? readers : project.modules).some(
    (each) => each.block(address) && isSensitive(each, address),
  );
}

/** The names of the attributes and properties that have a part in a line, from the outermost. */
function namesAround(top: Node, line: Span): string[] {
  return nodesIn(top, line).flatMap((node) => {
    if (node.kind === 'attribute') return node.name;
    if (node.kind !== 'property') return [];
    return node.key.kind === 'bare-key' ? node.key.name : String(literalKey(node.key) ?? '');
  });
}

/** Whether a line holds what is a secret to one module. */
function isSecretIn(analysis: Analysis, model: Module, { text, file }: Source, line: Span): boolean {
  const item = file.items.find((each) => overlaps(each, line));
  const gate = gateOf({ analysis, model });
  const written = text.slice(line.start, line.end);
  if (gate.redact(written) !== written) return true;
  if (!item) return false;
  if (item.kind === 'block' && item.type === 'variable') {
    const fallback = attributeIn(item, 'default');
    if (fallback && holdsText(fallback.value, line) && isSecretVariable(analysis, model, addressOfBlock(item)))
      return true;
  }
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
  const readers = deploymentsReading(analysis, path).filter(({ root }) => root.module.block(address));
  return (
    mayNameSecret(name) ||
    (readers.length === 0 && maySetSensitive(analysis, [], name)) ||
    readers.some((each) => !gateOf({ analysis, model: each.root.module }).mayPrint(each.input(address)))
  );
}
