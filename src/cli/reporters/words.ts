export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function folderName(dir: string): string {
  return dir === '.' ? 'this folder' : dir;
}
