import type { Deployment } from '../analysis/deployment.js';

/** The form of `Deployment.nameFrom`. */
const NAME = /^(.*?)(?:, workspace (.*?))?(?:, with (.*))?$/;

function partsOf(name: string): Record<'folder' | 'workspace' | 'files', string | undefined> {
  const [, folder, workspace, files] = NAME.exec(name) ?? [];
  return { folder, workspace, files };
}

/**
 * The deployments that a file in `dir` may mean by a name. The run that wrote it may have had other flags than this
 * one, so a workspace counts only if both runs know it.
 */
export function deploymentsNamed(name: string, dir: string, among: readonly Deployment[]): Deployment[] {
  const exact = among.filter((deployment) => deployment.nameFrom(dir) === name);
  if (exact.length > 0) return exact;
  const wanted = partsOf(name);
  return among.filter((deployment) => {
    const { folder, workspace, files } = partsOf(deployment.nameFrom(dir));
    if (folder !== wanted.folder) return false;
    if (workspace !== undefined && wanted.workspace !== undefined) return workspace === wanted.workspace;
    if (files !== undefined && wanted.files !== undefined) return files === wanted.files;
    // Of a run that found no environments, the one deployment is whichever state it had.
    return wanted.files === undefined && (wanted.workspace ?? 'default') === 'default';
  });
}

export function workspaceNamed(name: string): string | undefined {
  return partsOf(name).workspace;
}
