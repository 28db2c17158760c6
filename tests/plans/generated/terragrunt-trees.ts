// Random Terragrunt trees whose units all deploy one module, which gives each of its variables as an output.
import { posix } from 'node:path';

export interface Tree {
  readonly files: Record<string, string>;
  /** For Terragrunt and for us alike. */
  readonly environment: Record<string, string>;
  /** The folder of the stack, if there is one. */
  readonly stack: string | undefined;
  /** The folders to run Terragrunt in, once the stack is generated. */
  readonly units: readonly string[];
}

type Shape = 'text' | 'number' | 'list' | 'map' | 'nested';

/** The type of each variable, and the shapes of value that it takes. */
const VARIABLES: Record<string, [type: string | undefined, shapes: Shape[]]> = {
  name: ['string', ['text', 'number']],
  size: ['number', ['number']],
  zones: ['list(string)', ['list']],
  members: ['set(string)', ['list']],
  tags: ['map(string)', ['map']],
  rules: ['any', ['nested']],
  plain: [undefined, ['text', 'number']],
  plain_list: [undefined, ['list']],
  plain_map: [undefined, ['map', 'nested']],
};

export const VARIABLE_NAMES = Object.keys(VARIABLES);
export const MODULE = 'modules/m';

const DEFAULTS: Record<Shape, string> = {
  text: '"default"',
  number: '0',
  list: '["default"]',
  map: '{}',
  nested: '{}',
};

/** Texts, as HCL writes them, that the way through JSON and the environment could change. */
const AWKWARD = ['a b', '$${x}', '$$${y}', '%%{ if true }z%%{ endif }', '<&>', 'q\\"q', 'é\\n', ''];

const VARIABLE_FILES = ['terraform.tfvars', 'terraform.tfvars.json', 'a.auto.tfvars', 'z.auto.tfvars.json'];

/** Where an expression stands, which decides what it may read. */
interface Scope {
  /** Expressions that give a text. */
  readonly texts: readonly string[];
  /** Expressions that give a map of inputs. */
  readonly inputs: readonly string[];
}

const CONSTANT: Scope = { texts: [], inputs: [] };

const PATHS = [
  'basename(get_terragrunt_dir())',
  'basename(get_original_terragrunt_dir())',
  'get_path_to_repo_root()',
  'trimspace(file("note.txt"))',
  'templatefile("note.txt", {})',
  'join("+", fileset(".", "*.txt"))',
  'tostring(fileexists("a.auto.tfvars"))',
  'try(trimspace(file("absent.txt")), "none")',
  'basename(dirname(find_in_parent_folders("marker", "/no/where")))',
];
const UNIT_PATHS = [...PATHS, 'get_path_from_repo_root()', 'try(values.word, "no-values")'];
const INCLUDE_PATHS = [
  'path_relative_to_include()',
  'path_relative_from_include()',
  'basename(get_parent_terragrunt_dir())',
];

/** `numbers` is an endless stream of random natural numbers. */
export function randomTree(numbers: Iterator<number>): Tree {
  return new TreeMaker(numbers).make();
}

class TreeMaker {
  readonly #files: Record<string, string> = {};
  #serial = 0;

  constructor(private readonly numbers: Iterator<number>) {}

  make(): Tree {
    this.#writeModule();
    this.#writeSharedFiles();
    const units = ['live/dev', 'live/eu/prod'];
    for (const dir of units) this.#writeUnit(dir);
    const stack = this.#chance(0.6) ? 'live/stack' : undefined;
    if (stack) units.push(...this.#writeStack(stack));

    const environment: Record<string, string> = { WORD: 'from-the-shell', SWITCH: this.#pick(['on', 'off']) };
    for (const name of this.#names(0.08)) environment[`TF_VAR_${name}`] = this.#asText(name);
    if (this.#chance(0.15))
      environment[this.#pick(['TF_CLI_ARGS_apply', 'TF_CLI_ARGS_destroy'])] = `-var=name=${this.#word()}`;
    return { files: this.#files, environment, stack, units };
  }

  #writeModule(): void {
    this.#files[`${MODULE}/main.tf`] = Object.entries(VARIABLES)
      .map(
        ([name, [type, shapes]]) =>
          `variable "${name}" {\n${type ? `type = ${type}\n` : ''}default = ${DEFAULTS[shapes[0]]}\nnullable = ${this.#chance(0.8)}\n}\n` +
          `output "${name}" {\nvalue = jsonencode(var.${name})\n}\n`,
      )
      .join('');
    this.#writeVariableFiles(MODULE, 0.1);
  }

  #writeSharedFiles(): void {
    for (const dir of ['live', 'live/shared', 'live/eu']) this.#writeNotes(dir);
    if (this.#chance(0.5)) this.#files[`${this.#pick(['live', 'live/eu'])}/marker`] = '';
    this.#files['live/shared/common.tfvars'] = this.#variableFile('common.tfvars');
    this.#files['live/shared/other.tfvars.json'] = this.#variableFile('other.tfvars.json');
    this.#files['live/shared/data.hcl'] = this.#config('data', [...UNIT_PATHS, ...INCLUDE_PATHS], []);
    const read = 'read_terragrunt_config("${get_repo_root()}/live/shared/data.hcl")';
    for (const path of ['live/root.hcl', 'live/shared/one.hcl', 'live/shared/two.hcl']) {
      const texts = [...UNIT_PATHS, ...INCLUDE_PATHS, `${read}.locals.word`];
      const source = path === 'live/root.hcl' ? '"${get_repo_root()}/modules/m"' : undefined;
      this.#files[path] = this.#config(posix.basename(path, '.hcl'), texts, [`${read}.inputs`], {
        source,
        isRun: true,
      });
    }
  }

  #writeUnit(dir: string, isTemplate = false): void {
    this.#writeNotes(dir);
    this.#writeVariableFiles(dir, 0.15);
    this.#files[`${dir}/own.vars`] = this.#variableFile('own.vars');
    if (!isTemplate && this.#chance(0.2)) this.#files[`${dir}/terragrunt.values.hcl`] = `word = "${this.#word()}"\n`;

    const shared = (name: string): string => `"\${get_repo_root()}/live/shared/${name}.hcl"`;
    const paths = {
      root: 'find_in_parent_folders("root.hcl")',
      one: this.#chance(0.1) ? `get_env("SWITCH") == "on" ? ${shared('one')} : ${shared('two')}` : shared('one'),
    };
    const includes = Object.entries(paths).filter(() => this.#chance(0.75));
    if (this.#chance(0.5)) includes.reverse();
    const texts = [
      ...UNIT_PATHS,
      'read_terragrunt_config("absent.hcl", { locals = { word = "fallback" } }).locals.word',
    ];
    const inputs = [
      'jsondecode(read_tfvars_file("own.vars"))',
      'read_terragrunt_config(find_in_parent_folders("shared/data.hcl")).inputs',
      ...(isTemplate ? ['try(values.inputs, {})', 'try(values.inputs, {})'] : []),
    ];
    let heading = '';
    let hasSource = false;
    for (const [name, path] of includes) {
      const strategy = this.#pick([undefined, 'shallow', 'deep', 'deep', 'no_merge']);
      const isExposed = this.#chance(0.5);
      heading += `include "${name}" {\npath = ${path}\nexpose = ${isExposed}\n${strategy ? `merge_strategy = "${strategy}"\n` : ''}}\n`;
      hasSource ||= name === 'root' && strategy !== 'no_merge';
      texts.push(`try(include.${name}.locals.word, "hidden")`, `path_relative_to_include("${name}")`);
      if (isExposed) inputs.push(`include.${name}.inputs`);
    }
    const sources = ['"${get_repo_root()}//modules/m"', '"${get_path_to_repo_root()}/modules//m?ref=v1"'];
    const source = hasSource && this.#chance(0.5) ? undefined : this.#pick(sources);
    this.#files[`${dir}/terragrunt.hcl`] = heading + this.#config('unit', texts, inputs, { source, isRun: true });
  }

  /** Gives the folders of the units that it generates. */
  #writeStack(dir: string): string[] {
    this.#writeUnit('catalog/app', true);
    const units: string[] = [];
    const block = (type: string, path: string, scope: Scope): { text: string; folder: string } => {
      const isFlat = this.#chance(0.25);
      const values = `{\nword = ${this.#text(scope)}\ninputs = ${this.#inputs(scope)}\n}`;
      return {
        folder: isFlat ? path : `.terragrunt-stack/${path}`,
        text:
          `${type} "${posix.basename(path)}" {\nsource = "\${get_repo_root()}/catalog/${type === 'unit' ? 'app' : 'group'}"\n` +
          `path = "${path}"\nno_dot_terragrunt_stack = ${isFlat}\n${type === 'stack' || this.#chance(0.85) ? `values = ${values}\n` : ''}}\n`,
      };
    };
    const scope = { texts: [...PATHS, 'local.word'], inputs: [] };
    const locals = `locals {\nword = ${this.#text({ texts: PATHS, inputs: [] })}\n}\n`;
    const first = block('unit', this.#pick(['first', 'deep/first']), scope);
    units.push(`${dir}/${first.folder}`);
    this.#writeNotes(dir);
    this.#files[`${dir}/terragrunt.stack.hcl`] = locals + first.text;
    if (this.#chance(0.6)) {
      const group = block('stack', 'group', scope);
      const inner = block('unit', 'inner', { texts: [...scope.texts, 'values.word'], inputs: ['values.inputs'] });
      this.#writeNotes('catalog/group');
      this.#files[`${dir}/terragrunt.stack.hcl`] += group.text;
      this.#files['catalog/group/terragrunt.stack.hcl'] = locals + inner.text;
      units.push(`${dir}/${group.folder}/${inner.folder}`);
    }
    return units;
  }

  /** The blocks of one Terragrunt file, but for its includes. `owner` keeps the names of its `generate` blocks apart. */
  #config(
    owner: string,
    texts: string[],
    inputs: string[],
    { source, isRun }: { source?: string; isRun?: boolean } = {},
  ): string {
    const locals = `locals {\nword = ${this.#text({ texts, inputs })}\nsome = ${this.#inputs({ texts, inputs })}\n}\n`;
    const scope = { texts: [...texts, 'local.word'], inputs: [...inputs, 'local.some'] };
    const settings = [
      ...(source ? [`source = ${source}\n`] : []),
      ...['first', 'second'].filter(() => isRun && this.#chance(0.25)).map((name) => this.#extraArguments(name, scope)),
      ...(this.#chance(0.2)
        ? [`include_in_copy = ["${this.#pick(['.b.auto.tfvars', '.*.tfvars', '**/.b.*'])}"]\n`]
        : []),
      ...(this.#chance(0.2)
        ? [`exclude_from_copy = ["${this.#pick(['terraform.tfvars', '*.json', '**/a.*'])}"]\n`]
        : []),
    ];
    return [
      locals,
      settings.length > 0 ? `terraform {\n${settings.join('')}}\n` : '',
      isRun && this.#chance(0.3) ? this.#generate(owner, scope) : '',
      `inputs = ${this.#inputs(scope)}\n`,
    ].join('');
  }

  #extraArguments(name: string, scope: Scope): string {
    const commands = this.#pick([
      'get_terraform_commands_that_need_vars()',
      'get_terraform_commands_that_need_parallelism()',
      '["plan", "apply"]',
      '["apply"]',
      '["destroy"]',
      'get_env("SWITCH") == "on" ? ["plan", "apply"] : ["destroy"]',
    ]);
    const shared = ['common.tfvars', 'other.tfvars.json'].map((file) => `\${get_repo_root()}/live/shared/${file}`);
    const file = (): string => this.#pick([...shared, 'own.vars', '${get_terragrunt_dir()}/own.vars']);
    const flag = (): string[] => {
      const variable = this.#pick(VARIABLE_NAMES);
      const assignment =
        variable === 'name' ? `name=\${${this.#text(scope)}}` : `${variable}=${escaped(this.#asText(variable))}`;
      return this.#pick([
        [`-var=${assignment}`],
        ['-var', assignment],
        [`-var-file=${file()}`],
        ['--var-file', file()],
        ['-compact-warnings'],
      ]);
    };
    const list = (words: string[]): string => `[${words.map((word) => `"${word}"`).join(', ')}]`;
    const variables = this.#names(0.2).map((each) => `TF_VAR_${each} = "${escaped(this.#asText(each))}"\n`);
    if (this.#chance(0.2)) variables.push(`TF_CLI_ARGS_apply = "-var=size=${this.#serial++}"\n`);
    const optional = [
      '${get_terragrunt_dir()}/absent.tfvars',
      this.#pick([...shared, '${get_terragrunt_dir()}/own.vars']),
    ];
    const lines = [
      `arguments = ${list([...flag(), ...flag()])}\n`,
      `required_var_files = ${list([file(), file()])}\n`,
      `optional_var_files = ${list(optional)}\n`,
      `env_vars = {\n${variables.join('')}}\n`,
    ];
    return `extra_arguments "${name}" {\ncommands = ${commands}\n${lines.filter(() => this.#chance(0.4)).join('')}}\n`;
  }

  #generate(owner: string, scope: Scope): string {
    // Terragrunt writes the blocks in no fixed order, so no two files of a unit name the same path.
    const paths = { root: ['terraform.tfvars', 'r.auto.tfvars'], unit: ['a.auto.tfvars', 'u.auto.tfvars.json'] };
    const path = this.#pick(paths[owner] ?? ['z.auto.tfvars.json', './o.auto.tfvars', 'unused.tfvars']);
    const lines = this.#names(0.25).map((name) => `${name} = \${jsonencode(${this.#value(name, scope, false)})}\n`);
    const contents = path.endsWith('.json') ? `jsonencode(${this.#inputs(scope)})` : `<<-END\n${lines.join('')}END`;
    const disable = this.#pick(['false', 'false', 'false', 'true', 'get_env("SWITCH") == "on"']);
    const body =
      `path = "${path}"\nif_exists = "${this.#pick(['overwrite', 'skip'])}"\ndisable_signature = true\n` +
      `disable = ${disable}\nif_disabled = "${this.#pick(['skip', 'remove'])}"\ncontents = ${contents}\n`;
    return this.#chance(0.7) ? `generate "${owner}" {\n${body}}\n` : `generate = {\n${owner} = {\n${body}}\n}\n`;
  }

  #inputs(scope: Scope): string {
    const written = (): string =>
      `{\n${this.#names(0.3)
        .map((name) => `${name} = ${this.#chance(0.07) ? 'null' : this.#value(name, scope, true)}\n`)
        .join('')}}`;
    if (this.#chance(0.5)) return written();
    const switched = `{ for name, value in ${written()} : name => value if get_env("SWITCH") == "on" }`;
    const other =
      scope.inputs.length > 0 && this.#chance(0.9)
        ? this.#pick(scope.inputs)
        : this.#chance(0.3)
          ? switched
          : written();
    return this.#chance(0.5) ? `merge(${other}, ${written()})` : `merge(${written()}, ${other})`;
  }

  /** An expression for a variable. In `inputs`, a collection may be a set, and `members` a text that is read as HCL. */
  #value(name: string, scope: Scope, isInput: boolean): string {
    const list = (): string => `[${Array.from({ length: this.#next(3) }, () => this.#text(scope)).join(', ')}]`;
    const map = (entry: () => string): string =>
      `{ ${['a', 'b', 'c'].flatMap((key) => (this.#chance(0.5) ? `${key} = ${entry()}` : [])).join(', ')} }`;
    switch (this.#pick(VARIABLES[name][1])) {
      case 'text':
        return isInput && this.#chance(0.04)
          ? `(get_env("SWITCH") == "on" ? null : "${this.#word()}")`
          : this.#text(scope);
      case 'number':
        return this.#pick([`${this.#serial++}`, `${this.#serial++}.5`, `"${this.#serial++}"`]);
      case 'list':
        if (isInput && name === 'members') return `"${escaped(this.#asText(name))}"`;
        return isInput && this.#chance(0.2) ? `toset(${list()})` : list();
      case 'map':
        return name === 'plain_map' ? `{ ${this.#word()} = ${this.#text(scope)} }` : map(() => this.#text(scope));
      case 'nested':
        return map(() =>
          this.#pick([`{ list = ${list()} }`, `{ text = ${this.#text(scope)} }`, '{ list = null }', '{}', 'true']),
        );
    }
  }

  #text({ texts }: Scope): string {
    if (texts.length > 0 && this.#chance(0.04)) return 'get_env("WORD", "unset")';
    if (texts.length > 0 && this.#chance(0.5)) return this.#pick(texts);
    return `"${this.#chance(0.2) ? this.#pick(AWKWARD) : this.#word()}"`;
  }

  /** A value as a flag or an environment variable gives it. */
  #asText(name: string): string {
    const [type, [shape]] = VARIABLES[name];
    if (shape === 'number') return String(this.#serial++);
    if (shape === 'text' || type === undefined) return this.#word();
    return shape === 'list' ? `["${this.#word()}"]` : `{ a = "${this.#word()}" }`;
  }

  #variableFile(name: string): string {
    const names = this.#names(0.2);
    if (!name.endsWith('.json'))
      return names.map((each) => `${each} = ${this.#value(each, CONSTANT, false)}\n`).join('');
    const json = (each: string): unknown => {
      const word = this.#word();
      return { text: word, number: this.#serial++, list: [word], map: { b: word }, nested: { b: true } }[
        VARIABLES[each][1][0]
      ];
    };
    return JSON.stringify(Object.fromEntries(names.map((each) => [each, json(each)])));
  }

  #writeVariableFiles(dir: string, likelihood: number): void {
    for (const name of [...VARIABLE_FILES, '.b.auto.tfvars'])
      if (this.#chance(likelihood)) this.#files[`${dir}/${name}`] = this.#variableFile(name);
  }

  #writeNotes(dir: string): void {
    this.#files[`${dir}/note.txt`] = `note of ${dir}\n`;
    this.#files[`${dir}/${this.#word()}.txt`] = '';
  }

  #names(likelihood: number): string[] {
    return VARIABLE_NAMES.filter(() => this.#chance(likelihood));
  }

  /** No two are alike, so a value shows where it came from. */
  #word(): string {
    return `w${this.#serial++}`;
  }

  #pick<T>(choices: readonly T[]): T {
    return choices[this.#next(choices.length)];
  }

  #chance(likelihood: number): boolean {
    return this.#next(1000) < likelihood * 1000;
  }

  #next(limit: number): number {
    return this.numbers.next().value % limit;
  }
}

function escaped(text: string): string {
  return text.replaceAll('"', '\\"');
}
