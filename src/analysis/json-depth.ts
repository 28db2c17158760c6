/** For a value in a state or a plan, since whatever reads one recurses. */
export const MAX_JSON_DEPTH = 200;

export function isTooDeep(json: unknown, levelsLeft: number = MAX_JSON_DEPTH): boolean {
  if (typeof json !== 'object' || json === null) return false;
  return levelsLeft === 0 || Object.values(json).some((member) => isTooDeep(member, levelsLeft - 1));
}
