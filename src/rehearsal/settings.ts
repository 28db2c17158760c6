import type { Analysis } from '../analysis/analysis.js';
import type { Result } from './rehearse.js';
import { blocksIn } from '../model/body.js';
import type { Module } from '../model/module.js';
import type { Item, Span } from '../syntax/ast.js';

/** Two releases, or two backends, can be compared only by Terraform itself. */
export function settingsResults(before: Analysis, after: Analysis, dirs: Iterable<string>): Result[] {
  return [...dirs]
    .filter((dir) => settingsOf(before.project.moduleAt(dir)) !== settingsOf(after.project.moduleAt(dir)))
    .map((dir) => ({
      verdict: 'undecided',
      text: 'a terraform block has changed',
      place: undefined,
      causes: [{ dir, address: 'terraform' }],
      withoutInstances: undefined,
    }));
}

/** The code of a module's `terraform` blocks. Of a provider's entry only the version counts, and not its aliases. */
function settingsOf(module: Module | undefined): string {
  return (module?.blocks('terraform') ?? [])
    .flatMap(({ syntax, file }) => {
      const providers = blocksIn(syntax, 'required_providers');
      const others = syntax.items.filter((item) => !providers.some((block) => block === item));
      const spans = [...others, ...providers.flatMap(({ items }) => items.flatMap(versionIn))];
      return spans.map(({ start, end }) => file.source.text.slice(start, end).replace(/\s+/g, ' '));
    })
    .sort()
    .join('\n');
}

function versionIn(entry: Item): Span[] {
  if (entry.kind !== 'attribute') return [];
  if (entry.value.kind !== 'object') return [entry.value];
  return entry.value.properties.flatMap(({ key, value }) =>
    key.kind === 'bare-key' && key.name === 'version' ? value : [],
  );
}
