import { hcl } from '../../edit/hcl.js';
import { IMPORT_IDS_FILE } from '../../model/file-names.js';
import { pathIn } from '../../model/paths.js';
import type { Change } from '../../tree/change.js';
import { FORMAT_LINE, otherFormatRefusal } from '../format-line.js';
import { guardNewOutput } from '../new-outputs.js';
import { checked } from '../publishing/publish.js';
import { shownInPlan } from './sensitive-id.js';
import type { ImportTarget } from './target.js';

const HEADER = `# The ids that callers import when they upgrade. Keep each for as long as a caller may still need it.
# An output is null where this folder is the root, so that it adds nothing to the plan there.
${FORMAT_LINE}`;

/** Records an import for the callers of a published module, and gives the name of the output in which they find its ids. */
export function publishImport(change: Change, target: ImportTarget): string {
  const { module, address } = target.block;
  const path = pathIn(module.model.dir, IMPORT_IDS_FILE);
  const obstacle =
    otherFormatRefusal(module.analysis.snapshot, path) ??
    (target.isSensitive ? shownInPlan(target, module.instances) : undefined) ??
    guardNewOutput(change, module);
  if (obstacle) change.refuse(obstacle);
  const local = change.declare('local', ['import', ...target.words], module);
  const { name } = change.declare('output', local.name, module);
  const code = hcl.body`locals {
      ${hcl.raw(local.name)} = ${target.allIds()}
    }

    output ${name} {
      description = ${`The import ids of ${address}, for tf-codemod upgrade`}
      value = path.module == "." ? null : ${local.ref()}
    }`;
  change.additions.push({ file: 'code', holder: module.model, path, header: HEADER, code });
  const expressions = { ...target.recordArguments, output: hcl`${name}` };
  change.publish(checked({ module, kind: 'adopt', label: address, expressions }));
  return name;
}
