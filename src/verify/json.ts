export type JsonObject = Readonly<Record<string, unknown>>;

/** An object or an array. */
export function isCollection(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null;
}

export function isObject(value: unknown): value is JsonObject {
  return isCollection(value) && !Array.isArray(value);
}
