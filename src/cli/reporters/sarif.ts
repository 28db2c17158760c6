import { type Finding, type Place, PROBLEM_RULES, type Rule } from './findings.js';

/** A SARIF 2.1.0 log, with a rule for each transform. */
export function sarifLog(findings: readonly Finding[], transforms: readonly Rule[], version: string): object {
  const rules = [...transforms, ...PROBLEM_RULES].map(({ name, summary, file }: Rule, index) => ({
    id: name,
    shortDescription: messageOf(summary),
    ...(index < transforms.length && {
      help: messageOf(file ? `It is defined in ${file}.` : `\`tf-codemod list ${name}\` prints its manual page.`),
    }),
  }));
  const results = findings.map(({ rule, level, message, place, cause, site }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level,
    message: messageOf(message),
    locations: [
      { ...locationOf(place), logicalLocations: site?.address ? [{ fullyQualifiedName: site.address }] : undefined },
    ],
    relatedLocations: cause && [{ ...locationOf(cause), message: messageOf('The cause of the refusal.') }],
    properties: site && { rewritable: site.status === 'rewritten', code: 'code' in site ? site.code : undefined },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'tf-codemod', version, rules } }, columnKind: 'unicodeCodePoints', results }],
  };
}

/** In a message, `{0}` is a placeholder and `[text](target)` is a link. */
function messageOf(text: string): object {
  return { text: text.replace(/[{}]/g, '$&$&').replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]') };
}

function locationOf({ file, line, column }: Place): object {
  const uri = file.split('/').map(encodeURIComponent).join('/');
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column } } };
}
