const words = process.argv.slice(2);

/** Whether the words on the command line ask for this path. */
export function isSelected(path: string): boolean {
  return words.length === 0 || words.some((word) => path.includes(word));
}
