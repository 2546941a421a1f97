import { toAmount, toNonEmptyString } from "../model/metric-lines.ts";
import type { AgentError } from "./run-state.ts";

/** The first match wins. A context window overflow is the agent's error, even if the provider reports it. */
const ERROR_PATTERNS: ReadonlyArray<readonly [AgentError["kind"], RegExp]> = [
  ["agent", /prompt is too long|context.?(window|length|overflow)|maximum number of tokens|max_output_tokens/i],
  [
    "login",
    /unauthori[sz]ed|unauthenticated|authentication.?(failed|error)|ProviderAuthError|not logged in|\/login\b|(log|sign) in again|set an auth method|(invalid|incorrect|missing) (x-)?api.?key|api.?key (is )?(not valid|invalid|missing|expired)|oauth_org_not_allowed|cloud_credential_error/i,
  ],
  [
    "provider",
    /billing_error|credit balance|insufficient_quota|quota exceeded\. check|usage limit|hit your .*limit|daily quota|account_on_hold|model.?not.?found|model .*(does not exist|is not supported)/i,
  ],
  [
    "transient",
    /rate.?limit|too many requests|overloaded|high demand|at capacity|resource.?exhausted|server.?error|service unavailable|stream disconnected|reconnecting|connection (error|reset|refused)|request timed out|fetch failed|ECONNRESET|ETIMEDOUT|EAI_AGAIN/i,
  ],
];

const HTTP_STATUS_PATTERN = /(?:status|code|error|HTTP)\W{1,5}([45]\d\d)\b/i;

const MAX_SEARCH_LENGTH = 4096;

/** Classifies an error by its `message`, the vendor's error `name` and the HTTP `status`. */
export function classifyAgentError(message: unknown, name?: unknown, status?: unknown): AgentError {
  const description = toNonEmptyString(message) ?? toNonEmptyString(name) ?? "no error message";
  const searchText = `${toNonEmptyString(name) ?? ""} ${description}`.slice(0, MAX_SEARCH_LENGTH);
  const kind =
    ERROR_PATTERNS.find(([, pattern]) => pattern.test(searchText))?.[0] ??
    classifyHttpStatus(toAmount(status) ?? Number(HTTP_STATUS_PATTERN.exec(searchText)?.[1]));
  return { kind, message: description };
}

function classifyHttpStatus(status: number): AgentError["kind"] {
  if (status === 401) return "login";
  if (status === 408 || status === 429 || status >= 500) return "transient";
  return status === 402 || status === 403 || status === 404 ? "provider" : "agent";
}
