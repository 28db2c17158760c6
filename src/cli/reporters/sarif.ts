import { type Finding, type Place, PROBLEM_RULES, type Rule } from './findings.js';

const CAUSE_ID = 1;

/** A SARIF 2.1.0 log, with a rule for each transform, and all that GitHub's code scanning requires. */
export function sarifLog(findings: readonly Finding[], transforms: readonly Rule[], version: string): object {
  const rules = [...transforms, ...PROBLEM_RULES].map((rule: Rule) => {
    const help = helpFor(rule);
    return {
      id: rule.name,
      shortDescription: { text: escaped(rule.summary) },
      fullDescription: { text: escaped(`${rule.summary}. ${help}`) },
      help: { text: escaped(help) },
    };
  });
  const results = findings.map(({ rule, level, message, place, cause, site, fingerprint }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level,
    message: { text: `${escaped(message)}${cause ? `\nSee [the cause](${CAUSE_ID}).` : ''}` },
    locations: [
      { ...locationOf(place), logicalLocations: site?.address ? [{ fullyQualifiedName: site.address }] : undefined },
    ],
    relatedLocations: cause && [{ id: CAUSE_ID, ...locationOf(cause), message: { text: 'The cause of the refusal.' } }],
    // GitHub follows an alert from one commit to the next by this name alone.
    partialFingerprints: { primaryLocationLineHash: fingerprint },
    properties: site && { rewritable: site.status === 'rewritten', code: 'code' in site ? site.code : undefined },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'tf-codemod', version, rules } }, columnKind: 'unicodeCodePoints', results }],
  };
}

function helpFor({ name, file, help }: Rule): string {
  if (help) return help;
  const page = file ? `It is defined in ${file}.` : `\`tf-codemod list ${name}\` prints its manual page.`;
  return `${page} To leave a block as it is, put \`# tf-codemod-ignore: ${name}\` above it.`;
}

/** In a message, `{0}` is a placeholder and `[text](target)` is a link. */
function escaped(text: string): string {
  return text.replace(/[{}]/g, '$&$&').replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]');
}

function locationOf({ file, line, column = 1, length }: Place): object {
  const uri = file.split('/').map(encodeURIComponent).join('/');
  const region = { startLine: line, startColumn: column, endLine: line, endColumn: column + (length || 1) };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}
