import { defineTransform, openWorkspace } from 'tf-codemod';
import * as assert from 'uvu/assert';

/** Replaces text in the files as one change of a transform that promises to keep the plan, and gives its site. */
export async function rehearsed(files, replacements, { options = {}, also = (_change) => {} } = {}) {
  const edit = defineTransform({
    name: 'edit',
    summary: 'Replace text',
    keepsPlan: true,
    select: (module) => (module.path === '.' ? [module.files().first()] : []),
    rewrite(site, change) {
      const unused = new Set(replacements);
      for (const file of site.module.session.modules.flatMap((module) => [...module.files()])) {
        for (const replacement of replacements) {
          const start = file.source.indexOf(replacement[0]);
          if (start < 0) continue;
          unused.delete(replacement);
          const span = { start, end: start + replacement[0].length };
          (file.children.find(({ syntax }) => syntax.start <= start && span.end <= syntax.end) ?? file).replacePart(
            span,
            replacement[1],
          );
        }
      }
      assert.equal([...unused], [], 'some text to replace is not there');
      also(change);
    },
  });
  const { sites } = await (await openWorkspace(files, options)).migrate([edit]);
  assert.is(sites.length, 1);
  return sites[0];
}

/** `same`, `undecided` with its note, or the reason of the refusal. */
export function verdictOf(site) {
  if (site.status === 'skipped') return `${site.code}: ${site.reason}`;
  return site.rehearsal === 'same' ? 'same' : `${site.rehearsal}: ${site.notes.at(-1)}`;
}

export function assertVerdict(site, expected) {
  if (expected === 'same') assert.is(verdictOf(site), 'same');
  else assert.match(verdictOf(site), expected);
}
