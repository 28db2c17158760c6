/** A word for a file's name that is not in `taken` yet. Some file systems do not tell upper case from lower. */
export function freshLabel(wanted: string, taken: Set<string>): string {
  const safe = wanted.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 60) || 'default';
  let label = safe;
  for (let n = 2; taken.has(label.toLowerCase()); n++) label = `${safe}-${n}`;
  taken.add(label.toLowerCase());
  return label;
}
