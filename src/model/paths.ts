// Paths as the core holds them: absolute, clean, and with forward slashes on every system. They start at `/`, at a
// drive such as `C:/`, or at a share such as `//server/share`. How one starts thus tells which system's rules apply.
import { posix, win32 } from 'node:path';

const WINDOWS_ROOT = /^(?:[A-Za-z]:\/|\/\/[^/]+\/[^/]+)/;

export function isWindowsPath(path: string): boolean {
  return WINDOWS_ROOT.test(path);
}

function rootOf(path: string): string {
  return WINDOWS_ROOT.exec(path)?.[0] ?? '/';
}

/** The form that the core holds, of a path as Windows spells it. */
export function fromWindows(path: string): string {
  const plain = path
    .replaceAll('\\', '/')
    .replace(/^\/\/[?.]\/UNC\//i, '//')
    .replace(/^\/\/[?.]\/(?=[A-Za-z]:)/, '')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return plain === rootOf(plain) ? plain : plain.replace(/\/$/, '');
}

/** Whether a path leads to one place wherever it is read from, on the system that has the folder `beside`. */
export function isAbsolute(path: string, beside: string): boolean {
  return (isWindowsPath(beside) ? win32 : posix).isAbsolute(path);
}

/** Where a path that a user or the code gives leads from a folder. Only on Windows does a backslash part names. */
export function resolvePath(from: string, path: string): string {
  return isWindowsPath(from) ? fromWindows(win32.resolve(from, path)) : posix.resolve(from, path);
}

/** A path without `.`, `..` and doubled slashes. One that is absolute gets the form that the core holds. */
export function normalizePath(path: string, beside: string): string {
  if (isAbsolute(path, beside)) return resolvePath(beside, path);
  return posix.normalize(isWindowsPath(beside) ? path.replaceAll('\\', '/') : path);
}

/** A plain name in a folder, which needs none of the slow normalising of `resolvePath`. */
export function pathIn(dir: string, name: string): string {
  return dir.endsWith('/') ? dir + name : `${dir}/${name}`;
}

/** The folder that holds a path. A root is its own parent. */
export function parentOf(path: string): string {
  const root = rootOf(path);
  const slash = path.lastIndexOf('/');
  return slash < root.length ? root : path.slice(0, slash);
}

/** `dir` and each folder above it, nearest first. */
export function ancestorsOf(dir: string): string[] {
  const dirs = [dir];
  for (let parent = parentOf(dir); parent !== dirs.at(-1); parent = parentOf(parent)) dirs.push(parent);
  return dirs;
}

/** Whether `path` is `dir` or lies below it. Windows ignores the case of names. */
export function isWithin(dir: string, path: string): boolean {
  if (path.length > dir.length && path[dir.length] !== '/' && !dir.endsWith('/')) return false;
  return path.startsWith(dir) || (isWindowsPath(dir) && path.toLowerCase().startsWith(dir.toLowerCase()));
}

/** The way from a folder to a path, which is empty if they are one. No way leads to another drive or share, so the path stays whole. */
export function relativePath(from: string, to: string): string {
  if (isWithin(from, to)) return to.slice(pathIn(from, '').length);
  if (rootOf(from).toLowerCase() !== rootOf(to).toLowerCase()) return to;
  const ancestors = ancestorsOf(from);
  const climbs = ancestors.findIndex((dir) => isWithin(dir, to));
  const rest = relativePath(ancestors[climbs] as string, to);
  return [...Array<string>(climbs).fill('..'), ...(rest === '' ? [] : [rest])].join('/');
}
