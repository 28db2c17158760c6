/** A longer word would make a name that nobody wants to type. */
const MAX_WORDS = 6;

/** A text as a part of a name: `aws_lambda_role` for `AWSLambdaRole`. Undefined if it has no letters, or is long. */
export function asName(text: string | undefined): string | undefined {
  const words = text?.match(/[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+/g) ?? [];
  const isTelling = words.length <= MAX_WORDS && words.some((word) => /[a-z]/i.test(word));
  return isTelling ? words.join('_').toLowerCase() : undefined;
}

/** Undefined unless both are there. */
export function joined(first: string | undefined, second: string | undefined): string | undefined {
  return first && second && `${first}_${second}`;
}
