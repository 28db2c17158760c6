/** Offsets in UTF-16 code units into the file's text, byte order mark included; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A line comment ends before its line break. */
export type Comment = Span;

export interface File extends Span {
  readonly kind: 'file';
  readonly items: readonly Item[];
  /** In source order. */
  readonly comments: readonly Comment[];
  /** The names of all its calls, so that a search for one need not walk the file. */
  readonly functions: ReadonlySet<string>;
}

export interface Attribute extends Span {
  readonly kind: 'attribute';
  readonly name: string;
  readonly value: Expression;
}

/** Its span includes the quotes. */
export interface Label extends Span {
  readonly value: string;
}

export interface Block extends Span {
  readonly kind: 'block';
  readonly type: string;
  readonly labels: readonly Label[];
  /** The offset of the opening brace. */
  readonly open: number;
  readonly items: readonly Item[];
}

export type Item = Attribute | Block;

export interface Keyword extends Span {
  readonly kind: 'keyword';
  readonly value: boolean | null;
}

export interface NumberLiteral extends Span {
  readonly kind: 'number';
  readonly text: string;
}

/** A bare name, such as the `var` of `var.x`. */
export interface Variable extends Span {
  readonly kind: 'variable';
  readonly name: string;
}

/** An object key written as a bare name, which is text and refers to nothing. */
export interface BareKey extends Span {
  readonly kind: 'bare-key';
  readonly name: string;
}

/** Every string is a template. A heredoc ends with its closing marker, before the line break that must follow it. */
export interface Template extends Span {
  readonly kind: 'template';
  readonly heredoc: boolean;
  readonly parts: readonly TemplatePart[];
}

export interface Text extends Span {
  readonly kind: 'text';
  /** With escapes, strip markers and the indentation of a `<<-` heredoc already applied. */
  readonly value: string;
}

/** Its span runs from `${` to `}`. */
export interface Interpolation extends Span {
  readonly kind: 'interpolation';
  readonly expression: Expression;
}

export interface IfDirective extends Span {
  readonly kind: 'if-directive';
  readonly condition: Expression;
  readonly whenTrue: readonly TemplatePart[];
  readonly whenFalse: readonly TemplatePart[];
}

/** A name that a loop declares. */
export interface Binding extends Span {
  readonly name: string;
}

export interface ForDirective extends Span {
  readonly kind: 'for-directive';
  readonly keyVariable: Binding | undefined;
  readonly valueVariable: Binding;
  readonly collection: Expression;
  readonly parts: readonly TemplatePart[];
}

export type TemplatePart = Text | Interpolation | IfDirective | ForDirective;

export interface Tuple extends Span {
  readonly kind: 'tuple';
  readonly elements: readonly Expression[];
}

export interface Property extends Span {
  readonly kind: 'property';
  readonly key: Expression;
  readonly value: Expression;
}

export interface ObjectLiteral extends Span {
  readonly kind: 'object';
  readonly properties: readonly Property[];
}

export interface Call extends Span {
  readonly kind: 'call';
  /** With its namespace and no spaces: `provider::aws::arn_parse`. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** The last argument is followed by `...`. */
  readonly expands: boolean;
}

export interface For extends Span {
  readonly kind: 'for';
  readonly keyVariable: Binding | undefined;
  readonly valueVariable: Binding;
  readonly collection: Expression;
  /** Present when the result is an object. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly groups: boolean;
  readonly condition: Expression | undefined;
}

/** `.name`; like every step, its span starts at the dot or the bracket. */
export interface AttributeStep extends Span {
  readonly kind: 'attribute-step';
  readonly name: string;
}

/** `[key]`, or `.0` when legacy. */
export interface IndexStep extends Span {
  readonly kind: 'index-step';
  readonly key: Expression;
  readonly legacy: boolean;
}

/** `[*]` maps all later steps; the legacy `.*` maps only the attribute and legacy index steps right after it. */
export interface SplatStep extends Span {
  readonly kind: 'splat-step';
  readonly legacy: boolean;
}

export type Step = AttributeStep | IndexStep | SplatStep;

/** One flat chain with at least one step: `source` is never itself a traversal. */
export interface Traversal extends Span {
  readonly kind: 'traversal';
  readonly source: Expression;
  readonly steps: readonly Step[];
}

export interface Unary extends Span {
  readonly kind: 'unary';
  readonly operator: '!' | '-';
  readonly operand: Expression;
}

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%';

export interface Binary extends Span {
  readonly kind: 'binary';
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

export interface Conditional extends Span {
  readonly kind: 'conditional';
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

export interface Parentheses extends Span {
  readonly kind: 'parentheses';
  readonly expression: Expression;
}

export type Expression =
  | Keyword
  | NumberLiteral
  | Variable
  | BareKey
  | Template
  | Tuple
  | ObjectLiteral
  | Call
  | For
  | Traversal
  | Unary
  | Binary
  | Conditional
  | Parentheses;

export type Node = File | Item | Expression | Property | TemplatePart | Step;
