import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { MAX_INSTANCES } from '../analysis/limits.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { isSensitive } from '../analysis/variables.js';
import { addressOfBlock } from '../model/module.js';
import { walk } from '../syntax/walk.js';
import { joinAddress } from '../values/address.js';
import { deepMarks, originsOf } from '../values/marks.js';
import type { Value } from '../values/value.js';

const SECRET_NAME =
  /passw|passphrase|(^|_)pass($|_)|pwd|secret|token|credential|private|conn(ection)?_str|(^|_|api)key$/i;

/** Whether the value of a root's variable is marked sensitive anywhere on its way, or is named as secrets are. */
export function mayBeSecret({ project }: Analysis, deployment: Deployment, name: string): boolean {
  const address = `var.${name}`;
  const top = new ModuleInstance(project, deployment.root.module, deployment);
  if (SECRET_NAME.test(name) || isSensitive(top.module, address)) return true;
  const own = new Set(originsOf([deepMarks(top.valueOf(address))]));
  const instances = [top];
  for (const instance of instances) {
    if (instances.length > MAX_INSTANCES) return true;
    if (originsOf(secretsIn(instance).map(deepMarks)).some((origin) => own.has(origin))) return true;
    for (const call of instance.module.blocks('module')) instances.push(...instance.children(call.address));
  }
  return false;
}

/** Sensitive variables and outputs, what `sensitive()` gets, and the arguments that state or their names show to be secret. */
function secretsIn(instance: ModuleInstance): Value[] {
  const { module, deployment } = instance;
  const values = [...module.blocks('variable'), ...module.blocks('output')]
    .filter(({ address }) => isSensitive(module, address))
    .map(({ address }) => instance.valueOf(address));
  for (const { source } of module.files.filter(({ role }) => role !== 'test')) {
    for (const block of source.file.items.filter((item) => item.kind === 'block')) {
      const held =
        deployment?.state?.resource(joinAddress(instance.address ?? '', addressOfBlock(block))).values() ?? [];
      const marked = new Set([...held].flatMap(({ sensitive }) => sensitive.map(([name]) => name)));
      walk(block, (node) => {
        const isSecretArgument = node.kind === 'attribute' && (SECRET_NAME.test(node.name) || marked.has(node.name));
        if (isSecretArgument) values.push(instance.evaluate(node.value));
        else if (node.kind === 'call' && node.name === 'sensitive') values.push(instance.evaluate(node));
      });
    }
  }
  return values;
}
