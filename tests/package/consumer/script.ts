// A user's script: it must type-check strictly against the installed package, and then run.
import { defineTransform, hcl, type Migration, openWorkspace, type Site } from 'tf-codemod';
import { checkFixture } from 'tf-codemod/testing';
import { countToForEach, splitInlineRoutes } from 'tf-codemod/transforms';

const setDomain = defineTransform({
  name: 'set-domain',
  summary: 'Set the domain of each address',
  select: (module) => module.find('resource', { type: 'aws_eip' }).find('attribute', { name: 'domain' }),
  rewrite(attribute) {
    attribute.replaceWith(hcl`domain = "standard"`);
  },
});

const workspace = await openWorkspace('infra');
const migration: Migration = await workspace.migrate([
  countToForEach({ only: ['aws_subnet.*'] }),
  splitInlineRoutes(),
  setDomain(),
]);
await migration.write();

// Never called: each line holds a mistake that the types must catch, as they would not if they had decayed to `any`.
export async function mistakes(site: Site): Promise<unknown> {
  // @ts-expect-error
  countToForEach({ onyl: [] });
  // @ts-expect-error
  await checkFixture(1, 2);
  // @ts-expect-error Internal members are not published.
  console.log(workspace.hasModules);
  // @ts-expect-error Only a skipped site has one.
  return site.reason;
}

console.log(JSON.stringify(migration.sites.map(({ transform, status }) => `${transform} ${status}`)));
