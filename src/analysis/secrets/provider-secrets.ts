// What providers mark as sensitive. Without their schemas, these are the attributes that we know of.
import { cached } from '../../model/groups.js';

/** The words of a name, in lower case and with underscores: `apiKey` and `API-KEY` are both `api_key`. */
function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
}

const SECRET_WORDS = [
  'pass(word|wd|phrase|code)?(_hash)?|pwd?|psk|token|credential|apikey|connection_string',
  'secret(_string|_value|_data|_binary)?',
  '(private|secret|api|access|shared|preshared|license|auth|encryption)_key(_pem)?',
  'activation_code',
];

/** `_wo` ends the write-only twin of an argument. */
const SECRET_NAME = new RegExp(`(^|_)(${SECRET_WORDS.join('|')})s?(_list|_wo)?$`);

/** Every argument in the code is asked about, and few names make up most of them. */
const secretNames = new Map<string, boolean>();

/** Whether a name says that its value is a secret, as `db_password` and `apiKeys` do. */
export function namesSecret(name: string): boolean {
  return cached(secretNames, name, () => SECRET_NAME.test(snakeCase(name)));
}

/** A wider test, for where it costs little to be wrong. */
export function mayNameSecret(name: string): boolean {
  return namesSecret(name) || /passw|secret|token|credential|private|conn(ection)?_str|(^|_)key$/.test(snakeCase(name));
}

/** Arguments that are named like secrets, and hold the name of one or a setting. */
const NAMES_ANOTHER =
  /^(secrets?|credentials|http_tokens|(client|creation|idempotency)_token)$|^(manage|get|use|enable|generate)_/;

/** The sensitive attributes whose names do not give them away, and those that providers compute. */
const MARKED: readonly (readonly [type: RegExp, attribute: RegExp])[] = [
  [/^aws_ssm_parameter$/, /^value(_wo)?$/],
  [/^aws_ssm_parameters_by_path$/, /^values$/],
  [/^aws_secretsmanager_secret_version$/, /^secret_(string|binary)$/],
  [/^aws_(api_gateway_api_key|cloudwatch_event_connection)$/, /^value$/],
  [/^aws_kms_(ciphertext|secrets)$/, /^plaintext(_wo)?$/],
  [/^aws_kms_(replica_)?external_key$/, /^key_material_base64$/],
  [/^aws_amplify_(app|branch)$/, /^basic_auth_credentials$/],
  [/^aws_appconfig_hosted_configuration_version$/, /^content$/],
  [/^aws_glue_connection$/, /^(connection|athena)_properties$/],
  [/^aws_iam_access_key$/, /^(secret|ses_smtp_password_v4)$/],
  [/^aws_mwaa_environment$/, /^airflow_configuration_options$/],
  [/^aws_transfer_(server|host_key)$/, /^host_key(_body)?(_wo)?$/],
  [/^azurerm_key_vault_secret$/, /^value(_wo)?$/],
  [/^google_secret_manager_(regional_)?secret_version$/, /^secret_data$/],
  [/^google_parameter_manager_(regional_)?parameter_version$/, /^parameter_data$/],
  [/^google_kms_secret(_ciphertext)?$/, /^plaintext$/],
  [/^google_storage_bucket_object$/, /^content$/],
  [/^github_\w+_secret$/, /^(plaintext|encrypted)_value$/],
  [/^(tfe_variable|gitlab_(project|group|instance)_variable)$/, /^value(_wo)?$/],
  [/^kubernetes_secret(_v1)?$/, /^(binary_)?data(_wo)?$/],
  [/^local_sensitive_file$/, /^content(_base64)?$/],
  [/^local_file$/, /^sensitive_content$/],
  [/^random_password$/, /^(result|bcrypt_hash)$/],
  [/^vault_(generic_secret|generic_endpoint|kv_secret(_v2)?)$/, /^data(_json)?(_wo)?$/],
];

const markedByType = new Map<string, typeof MARKED>();

/** Whether the provider of this type of resource or data source is known to mark an attribute as sensitive. */
export function isMarkedByProvider(type: string, attribute: string): boolean {
  const marked = cached(markedByType, type, () => MARKED.filter(([types]) => types.test(type)));
  return marked.some(([, attributes]) => attributes.test(attribute));
}

/** Whether an argument takes a secret. `path` is the nested blocks that it lies in, and then its name. */
export function takesSecret(type: string, path: readonly string[]): boolean {
  const name = path.at(-1) ?? '';
  if (type === 'helm_release' && path[0] === 'set_sensitive') return name === 'value';
  return (namesSecret(name) && !NAMES_ANOTHER.test(name)) || isMarkedByProvider(type, name);
}

/**
 * Whether a parameter is marked only because a `SecureString` would be. Such parameters publish names and settings, so
 * their value is a secret where it comes from, and the same text elsewhere is not.
 */
export function isPlainParameter(type: string, parameterType: () => string | undefined): boolean {
  return type === 'aws_ssm_parameter' && /^String(List)?$/.test(parameterType() ?? '');
}

/** An id that AWS has issued. Every plan shows it, even if a parameter that holds it is marked. */
export function isIssuedId(text: string): boolean {
  return /^(arn:aws[\w-]*:|(vpc|vpce|subnet|sg|rtb|acl|igw|eigw|nat|tgw(-attach|-rtb)?|pcx|vgw|eni|eipalloc|pl|i|vol|ami|fs)-[\da-f]{8,17}$)/.test(
    text,
  );
}
