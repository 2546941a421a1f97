import type { ObservedIdentity } from "./trial.ts";

/** Longer lines are skipped, so that memory use is independent of the size of a program's output. */
export const MAX_LINE_LENGTH = 4 * 1024 * 1024;

/** An unvalidated JSON object. */
export type JsonFields = Readonly<Record<string, unknown>>;

/** Tokens and their cost. `inputTokens` includes `cachedInputTokens`. */
export interface TokenUsage {
  readonly costUsd?: number | undefined;
  readonly inputTokens?: number | undefined;
  readonly cachedInputTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
}

/** The values that graders have reported. Metric names start with `grader.`. */
export interface GraderOutput {
  readonly metrics: Readonly<Record<string, number | boolean>>;
  readonly observed: ObservedIdentity;
}

export const EMPTY_GRADER_OUTPUT: GraderOutput = { metrics: {}, observed: {} };

/**
 * Applies a `probe.measure.v1` or `probe.observation.v1` `line` to `output`, and ignores other lines. The last value of
 * a metric wins.
 */
export function applyGraderLine(output: GraderOutput, line: string): GraderOutput {
  const data = parseProtocolLine(line);
  if (data.schema === "probe.observation.v1") return { ...output, observed: mergeObserved(output.observed, data) };
  if (data.schema !== "probe.measure.v1") return output;
  const entries = Object.entries(toFields(data.metrics)).flatMap(([name, value]): Array<[string, number | boolean]> =>
    typeof value === "boolean" || (typeof value === "number" && Number.isFinite(value))
      ? [[`grader.${name}`, value]]
      : [],
  );
  return { ...output, metrics: { ...output.metrics, ...Object.fromEntries(entries) } };
}

/**
 * Applies a `probe.usage.v1` or `probe.observation.v1` `line` to `state`, and ignores other lines. Usage accumulates.
 */
export function applyTargetLine<T extends { readonly usage: TokenUsage; readonly observed: ObservedIdentity }>(
  state: T,
  line: string,
): T {
  const data = parseProtocolLine(line);
  if (data.schema === "probe.observation.v1") return { ...state, observed: mergeObserved(state.observed, data) };
  if (data.schema !== "probe.usage.v1") return state;
  const usage = addUsage(state.usage, {
    costUsd: toAmount(data.costUsd),
    inputTokens: toAmount(data.inputTokens),
    cachedInputTokens: toAmount(data.cachedInputTokens),
    outputTokens: toAmount(data.outputTokens),
  });
  return { ...state, usage };
}

/** Returns `observed` updated with `data.model` and `data.runtime`, if they are non-empty strings. */
export function mergeObserved(observed: ObservedIdentity, data: JsonFields): ObservedIdentity {
  const [model, runtime] = [toNonEmptyString(data.model), toNonEmptyString(data.runtime)];
  return { ...observed, ...(model && { model }), ...(runtime && { runtime }) };
}

export function addUsage(a: TokenUsage, b: TokenUsage): TokenUsage {
  return {
    costUsd: sumAmounts(a.costUsd, b.costUsd),
    inputTokens: sumAmounts(a.inputTokens, b.inputTokens),
    cachedInputTokens: sumAmounts(a.cachedInputTokens, b.cachedInputTokens),
    outputTokens: sumAmounts(a.outputTokens, b.outputTokens),
  };
}

/** Sums the valid amounts in `values`. Returns undefined, not 0, if there are none. */
export function sumAmounts(...values: ReadonlyArray<unknown>): number | undefined {
  const amounts = values.map(toAmount).filter((value) => value !== undefined);
  return amounts.length === 0 ? undefined : amounts.reduce((a, b) => a + b);
}

/** Returns `value` if it is a valid token count or cost: a number from 0 to `Number.MAX_SAFE_INTEGER`. */
export function toAmount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

export function toNonEmptyString(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function toArray(value: unknown): ReadonlyArray<unknown> {
  return Array.isArray(value) ? value : [];
}

/** Returns `value` if it is a non-array object, otherwise `{}`. */
export function toFields(value: unknown): JsonFields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonFields) : {};
}

/** Parses `json`. Returns `{}` if it is not a valid JSON object. */
export function parseJsonFields(json: string): JsonFields {
  try {
    return toFields(JSON.parse(json.trim()));
  } catch {
    return {};
  }
}

function parseProtocolLine(line: string): JsonFields {
  return line.includes('"probe.') ? parseJsonFields(line) : {};
}

/**
 * Returns a function that takes the next chunk of a text stream and returns the completed lines that may contain a JSON
 * object: those with a `{` and at most `MAX_LINE_LENGTH` characters.
 */
export function createJsonLineSplitter(): (chunk: string) => string[] {
  let partialLine: string | undefined = "";
  const extendPartialLine = (suffix: string) =>
    partialLine === undefined || partialLine.length + suffix.length > MAX_LINE_LENGTH
      ? undefined
      : partialLine + suffix;
  return (chunk) => {
    const firstEnd = chunk.indexOf("\n");
    if (firstEnd === -1) {
      partialLine = extendPartialLine(chunk);
      return [];
    }
    const first = extendPartialLine(chunk.slice(0, firstEnd));
    const lines = first?.includes("{") ? [first] : [];
    const lastEnd = chunk.lastIndexOf("\n");
    for (let braceIndex = chunk.indexOf("{", firstEnd); braceIndex !== -1 && braceIndex < lastEnd;) {
      const end = chunk.indexOf("\n", braceIndex);
      lines.push(chunk.slice(chunk.lastIndexOf("\n", braceIndex) + 1, end));
      braceIndex = chunk.indexOf("{", end);
    }
    partialLine = chunk.slice(lastEnd + 1);
    return lines;
  };
}
