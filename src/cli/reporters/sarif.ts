import type { Definition } from '../../engine/transform.js';
import { type Finding, type Place, PROBLEM_RULES } from './findings.js';

/** A SARIF 2.1.0 log, with a rule for each transform. */
export function sarifLog(findings: readonly Finding[], definitions: readonly Definition[], version: string): object {
  const rules = [...definitions, ...PROBLEM_RULES].map(({ name, summary }, index) => ({
    id: name,
    shortDescription: messageOf(summary),
    ...(index < definitions.length && { help: messageOf(`\`tf-codemod list ${name}\` prints its manual page.`) }),
  }));
  const results = findings.map(({ rule, level, message, place, cause, site }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level,
    message: messageOf(message),
    locations: [{ ...locationOf(place), logicalLocations: site && [{ fullyQualifiedName: site.address }] }],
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
