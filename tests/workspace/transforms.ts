import { defineTransform, type FileTransform, hcl } from 'tf-codemod';

export const OLD = 'resource "terraform_data" "old" {\n  input = "x"\n}\n';

export const rename = (from: string, to: string) =>
  defineTransform({
    name: 'rename',
    summary: 'Rename a resource',
    afterwards: `Tell the team about ${to}.`,
    select: (module) => module.find('resource', { name: from }),
    rewrite(resource, change) {
      resource.rename(to);
      resource
        .references()
        .forEach((reference) => reference.closest('moved') ?? reference.retarget(`${resource.type}.${to}`));
      change.move(resource, `${resource.type}.${to}`);
    },
  });

export const setInput: FileTransform<{ to?: string }> = (file, { tf }, { to = 'y' }) =>
  tf(file.source).find('attribute', { name: 'input' }).replaceWith(hcl`input = ${to}`).toSource();
