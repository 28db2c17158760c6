import { LongNumber } from '../values/json.js';

/** The text is not a usable plan. The message says what to give instead, and never quotes the text. */
export class PlanError extends Error {}

export const RECIPE = 'run `terraform plan -out=tfplan`, and give the output of `terraform show -json tfplan`';

export type JsonObject = Readonly<Record<string, unknown>>;

/** An object or an array. */
export function isCollection(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !(value instanceof LongNumber);
}

export function isObject(value: unknown): value is JsonObject {
  return isCollection(value) && !Array.isArray(value);
}

/** A part of a plan that is an object, or is absent. Throws PlanError. */
export function objectOf(value: unknown): JsonObject {
  if (value === undefined || value === null) return {};
  if (!isObject(value)) throw damaged();
  return value;
}

/** A part of a plan that is a list of objects, or is absent. Throws PlanError. */
export function objectsIn(value: unknown): JsonObject[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw damaged();
  return value.map(objectOf);
}

export function damaged(): PlanError {
  return new PlanError(`This plan lacks parts that Terraform always writes. Instead, ${RECIPE}, unedited.`);
}
