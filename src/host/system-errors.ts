/** The `ENOENT` of a failed system call, or the `ERR_...` of one of Node's own errors. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isAbsence(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

export function isDenial(error: unknown): boolean {
  return codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
}

const CAUSES = new Map([
  ['EACCES', 'permission is denied'],
  ['EPERM', 'permission is denied'],
  ['ENOSPC', 'the disk is full'],
  ['EDQUOT', 'the disk quota is used up'],
  ['EROFS', 'the file system is read-only'],
  ['ELOOP', 'its symlinks form a cycle'],
  ['ENAMETOOLONG', 'the path is too long'],
]);

/** Why a call failed, as a clause. */
export function causeOf(error: unknown): string {
  return CAUSES.get(codeOf(error) ?? '') ?? (error instanceof Error ? error.message : String(error));
}
