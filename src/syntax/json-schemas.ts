/**
 * What the strings in a value mean. A `static` one is text to Terraform and a template to OpenTofu; an `expression` is
 * a reference, a type or a keyword; `aliases` is an entry of `required_providers`.
 */
export type Reading = 'template' | 'literal' | 'static' | 'expression' | 'aliases';

/** JSON does not show which keys are blocks, or how many labels they take. */
export interface BodySchema {
  readonly blocks?: ReadonlyMap<string, BlockSchema>;
  readonly readings?: ReadonlyMap<string, Reading>;
  /** For arguments that `readings` lacks; `template` unless given. */
  readonly reading?: Reading;
}

export interface BlockSchema extends BodySchema {
  readonly labels: number;
  /** The block has no labels when its value holds this key. */
  readonly unlabelledWith?: string;
}

function block(
  labels: number,
  blocks: Record<string, BlockSchema> = {},
  readings: Record<string, Reading> = {},
  reading: Reading = 'template',
): BlockSchema {
  return { labels, blocks: new Map(Object.entries(blocks)), readings: new Map(Object.entries(readings)), reading };
}

const plain = block(0);
const named = block(1);

const contentBlocks = new Map<string, BlockSchema>();
const dynamic = block(1, { content: { labels: 0, blocks: contentBlocks } }, { iterator: 'expression' });
contentBlocks.set('dynamic', dynamic);

const conditions = { precondition: plain, postcondition: plain };
const lifecycle = block(
  0,
  { ...conditions, action_trigger: block(0, {}, { events: 'expression', actions: 'expression' }) },
  { ignore_changes: 'expression', replace_triggered_by: 'expression' },
);
const provisioner = block(1, { connection: plain, dynamic }, { when: 'expression', on_failure: 'expression' });
const metaArguments = { provider: 'expression', depends_on: 'expression' } as const;
const data = block(2, { lifecycle, dynamic }, metaArguments);
const provider = block(1, { dynamic }, { alias: 'literal', version: 'literal' });
const workspaces = block(0, {}, {}, 'static');

const CONFIGURATION = block(0, {
  resource: block(2, { lifecycle, dynamic, provisioner, connection: plain }, metaArguments),
  data,
  ephemeral: data,
  action: block(2, { config: block(0, { dynamic }) }, metaArguments),
  module: block(
    1,
    { lifecycle },
    { source: 'static', version: 'static', providers: 'expression', depends_on: 'expression' },
  ),
  variable: block(1, { validation: plain }, { type: 'expression' }, 'literal'),
  output: block(1, conditions, { description: 'literal', type: 'expression', depends_on: 'expression' }),
  provider,
  check: block(1, { data, assert: plain }),
  locals: plain,
  language: block(0, { compatible_with: block(0, {}, {}, 'literal') }, {}, 'expression'),
  terraform: block(
    0,
    {
      backend: block(1, { workspaces }, {}, 'static'),
      cloud: block(0, { workspaces }, {}, 'static'),
      required_providers: block(0, {}, {}, 'aliases'),
      provider_meta: block(1, {}, {}, 'literal'),
      encryption: block(0, { key_provider: block(2), method: block(2), state: plain, plan: plain }),
    },
    { experiments: 'expression' },
    'literal',
  ),
  moved: block(0, {}, {}, 'expression'),
  import: block(0, {}, { to: 'expression', provider: 'expression' }),
  removed: block(0, { lifecycle, provisioner, connection: plain }, { from: 'expression' }),
});

const override = block(0, {}, { target: 'expression', override_during: 'expression' });
const overrides = { override_resource: override, override_data: override, override_module: override };

const TEST = block(0, {
  run: block(
    1,
    {
      ...overrides,
      variables: plain,
      assert: plain,
      module: block(0, {}, {}, 'literal'),
      plan_options: block(0, {}, { mode: 'expression', replace: 'expression', target: 'expression' }),
    },
    { command: 'expression', providers: 'expression', expect_failures: 'expression' },
  ),
  ...overrides,
  test: plain,
  variables: plain,
  provider,
  mock_provider: block(1, { ...overrides, mock_resource: named, mock_data: named }),
});

const MOCK = block(0, { ...overrides, mock_resource: named, mock_data: named });

const TERRAGRUNT = block(0, {
  terraform: block(0, { extra_arguments: named, before_hook: named, after_hook: named, error_hook: named }),
  include: { labels: 1, unlabelledWith: 'path' },
  locals: plain,
  remote_state: plain,
  dependencies: plain,
  dependency: named,
  generate: named,
  feature: named,
});

const VARIABLES: BodySchema = { reading: 'literal' };

export function schemaOf(path: string): BodySchema {
  if (/\.(?:tf|tofu)\.json$/.test(path)) return CONFIGURATION;
  if (/\.(?:tf|tofu)test\.json$/.test(path)) return TEST;
  if (/\.(?:tf|tofu)mock\.json$/.test(path)) return MOCK;
  return path.endsWith('.hcl.json') ? TERRAGRUNT : VARIABLES;
}
