import { createBaseEnvironment, pickVariables, type EnvironmentVariables } from "../../project/environment.ts";
import { parseJsonFields } from "../model/metric-lines.ts";

const PROXY_VARIABLE = /^((HTTPS?|ALL)_PROXY|npm_config_(https_)?proxy)$/i;
const NETWORK_VARIABLE =
  /^(NO_PROXY|NODE_USE_(ENV_PROXY|SYSTEM_CA)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL|AWS)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH))$/i;

/** Keys whose values are credentials. */
const CREDENTIAL_KEY = /key|token|secret|pass|auth|credential|cookie|session|login|user|account|email/i;

/** Keys that may match `CREDENTIAL_KEY`, but whose values are not secret, such as `Bearer`. */
const CREDENTIAL_TYPE_KEY = /(type|mode|method)$/i;

/** Under any other key, a shorter value is treated as a setting, such as `dark`. */
const MIN_UNLABELED_SECRET_LENGTH = 12;

/**
 * Returns the environment of targets and graders: the allowlisted variables, the trial's own directories, and the
 * user's proxy and certificate settings.
 */
export function buildTrialEnvironment(
  userEnvironment: EnvironmentVariables,
  homeDirectory: string,
  tempDirectory: string,
): Record<string, string> {
  const network = pickVariables(userEnvironment, (name) => PROXY_VARIABLE.test(name) || NETWORK_VARIABLE.test(name));
  return { ...createBaseEnvironment(userEnvironment, homeDirectory, tempDirectory), ...network };
}

/** Returns the credentials in the proxy URLs of `userEnvironment`. */
export function findProxySecrets(userEnvironment: EnvironmentVariables): string[] {
  return Object.values(pickVariables(userEnvironment, (name) => PROXY_VARIABLE.test(name))).flatMap(findUrlSecrets);
}

/**
 * Returns the values in a login file's `content` that may be secrets: long values, values of a credential key, and
 * values without a key.
 */
export function findLoginSecrets(content: string): string[] {
  const json = parseJsonFields(content);
  const entries =
    Object.keys(json).length > 0 ? listStringLeaves("", json) : content.split(/\r?\n/).flatMap(parseAssignments);
  return entries
    .filter(
      ([name, value]) =>
        value.length >= MIN_UNLABELED_SECRET_LENGTH || (CREDENTIAL_KEY.test(name) && !CREDENTIAL_TYPE_KEY.test(name)),
    )
    .flatMap(([, value]) => [value, ...(value.includes("://") ? findUrlSecrets(value) : [])]);
}

/** Returns `user:password` and the password of `url`, or its single token, both raw and percent-decoded. */
function findUrlSecrets(url: string): string[] {
  const userInfo = /^(?:[\w+.-]+:\/\/)?(.+)@/.exec(url)?.[1];
  if (userInfo === undefined) return [];
  return [userInfo, userInfo.slice(userInfo.indexOf(":") + 1)].flatMap((part) => [part, decodePercentEscapes(part)]);
}

function decodePercentEscapes(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

type KeyValuePair = [name: string, value: string];

function listStringLeaves(name: string, value: unknown): KeyValuePair[] {
  if (typeof value === "string") return [[name, value]];
  if (Array.isArray(value)) return value.flatMap((item) => listStringLeaves(name, item));
  return typeof value === "object" && value !== null
    ? Object.entries(value).flatMap((entry) => listStringLeaves(...entry))
    : [];
}

/** Pairs each word of a TOML, YAML, `.env` or `.netrc` `line` with the preceding word as its key. */
function parseAssignments(line: string): KeyValuePair[] {
  if (/^\s*([#;]|\[.*\]\s*$)/.test(line)) return [];
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'=,]+/g)].map((word) => word[1] ?? word[2] ?? word[0]);
  if (words.length === 1) return line.trimEnd().endsWith(":") ? [] : [["login", words[0]!]];
  return words.slice(1).map((word, index) => [words[index]!, word]);
}
