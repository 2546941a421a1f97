import { isDeepStrictEqual } from "node:util";
import { createContext, Script } from "node:vm";
import { getBuiltInName } from "./safe-read.ts";
import { ValueComparison } from "./value-comparison.ts";

// While coverage is recorded, each regular expression records the calls made on it. After the test, the same calls are
// replayed on its mutants. Any other use, such as reading `source`, marks the mutants `unknown` and removes the hooks.

/** Receives the results of the comparisons. */
export interface RegexComparisonListener {
  recordComparison(mutant: number, comparison: ValueComparison): void;
  recordSample(mutant: number, readOperands: () => unknown[]): void;
}

type RegexMethod = "test" | "exec" | symbol;
type RegexCall = readonly [method: RegexMethod, input: unknown, extraArgument: unknown];

/** The tracking state of one regular expression literal in the source. */
interface RegexLiteralState {
  readonly mutants: ReadonlyArray<number>;
  /** An unhooked copy of the original, followed by one expression for each entry of `mutants`. */
  readonly variants: ReadonlyArray<RegExp>;
  /** The distinct calls made on its instances in the current test. */
  readonly calls: Map<string, RegexCall>;
  /** True if an instance was used in the current test in a way that cannot be replayed. */
  hasUntrackedUse: boolean;
}

/** One `RegExp` object that a literal evaluated to. */
interface TrackedRegex {
  readonly isIntact: () => boolean;
  /** Removes the hooks and marks the literal's mutants `unknown`. */
  readonly invalidate: () => void;
  readonly release: () => void;
}

const TRACKED_METHODS: RegexMethod[] = [
  "test",
  "exec",
  Symbol.match,
  Symbol.matchAll,
  Symbol.replace,
  Symbol.search,
  Symbol.split,
];
const MAX_TRACKED_INSTANCES = 5000;
const MAX_CALLS_PER_LITERAL = 2000;
/**
 * A mutant can backtrack catastrophically. The one that is running when this timeout expires is never replayed again.
 */
const COMPARISON_TIMEOUT_MS = 100;

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, set } = Reflect;

const literals = new Map<number, RegexLiteralState>();
const instances = new Set<TrackedRegex>();
const timedOutMutants = new Set<number>();
let isTrackingDisabled = false;

/** Tracks `regex`, an instance of the literal with `mutants`. `createVariants` returns the original and each mutant. */
export function trackRegex(regex: RegExp, mutants: ReadonlyArray<number>, createVariants: () => RegExp[]): void {
  const literal = literals.getOrInsertComputed(mutants[0]!, () => ({
    mutants,
    variants: createVariants(),
    calls: new Map(),
    hasUntrackedUse: false,
  }));
  // oxlint-disable-next-line typescript/unbound-method
  const isTrackable = literal.variants.every((variant) => getBuiltInName(variant.exec) === "exec" && !variant.sticky);
  if (isTrackable && !isTrackingDisabled && instances.size < MAX_TRACKED_INSTANCES)
    instances.add(installHooks(regex, literal));
  else literal.hasUntrackedUse = true;
}

function installHooks(regex: any, literal: RegexLiteralState): TrackedRegex {
  const original: any = literal.variants[0];
  let isTracked = true;
  /**
   * `new RegExp(regex)` reads the pattern directly. Its only trace is a read of `Symbol.match` with no call after it.
   */
  let unmatchedSymbolReads = 0;
  const invalidate = (): void => {
    literal.hasUntrackedUse ||= isTracked;
    instance.release();
  };
  /** Node's `assert.match` calls the built-in `exec` directly. Its only trace is the coercion of `lastIndex`. */
  const lastIndexSentinel = {
    valueOf(): number {
      invalidate();
      return 0;
    },
  };

  const createHook = (method: RegexMethod): unknown =>
    function (this: unknown, ...args: unknown[]): unknown {
      if (method === Symbol.match || method === Symbol.matchAll) unmatchedSymbolReads--;
      const usesLastIndex = original.global && typeof method === "string";
      const call = toReplayableCall(method, args);
      if (this !== regex || usesLastIndex || call === undefined || !instance.isIntact()) invalidate();
      if (literal.calls.size >= MAX_CALLS_PER_LITERAL) invalidate();
      if (!isTracked) return apply(original[method], this, args);
      literal.calls.set(call!.map(serializeCallPart).join("\0"), call!);
      return apply(original[method], original, args);
    };
  const hooks = new Map<PropertyKey, unknown>(TRACKED_METHODS.map((method) => [method, createHook(method)]));
  const descriptors = new Map<PropertyKey, PropertyDescriptor>();
  for (const [key, value] of hooks) descriptors.set(key, { value, writable: true });
  descriptors.set(Symbol.match, { get: () => (unmatchedSymbolReads++, hooks.get(Symbol.match)) });
  descriptors.set("source", { get: () => (invalidate(), original.source) });
  const isHookInstalled = (key: PropertyKey): boolean => {
    const current = getOwnPropertyDescriptor(regex, key);
    return current?.value === descriptors.get(key)!.value && current?.get === descriptors.get(key)!.get; // oxlint-disable-line typescript/unbound-method
  };

  const instance: TrackedRegex = {
    invalidate,
    isIntact: () =>
      unmatchedSymbolReads === 0 && regex.lastIndex === lastIndexSentinel && regex.exec === hooks.get("exec"),
    release() {
      isTracked = false;
      instances.delete(instance);
      for (const key of descriptors.keys()) if (isHookInstalled(key)) deleteProperty(regex, key);
      if (regex.lastIndex === lastIndexSentinel) set(regex, "lastIndex", 0);
    },
  };
  for (const [key, property] of descriptors) defineProperty(regex, key, { ...property, configurable: true });
  regex.lastIndex = lastIndexSentinel;
  return instance;
}

/**
 * Substitutes for a replacer function in replayed calls. Serializes the match, captures and offset that it receives.
 */
function serializeMatch(...replacerArguments: unknown[]): string {
  return `\0${JSON.stringify(replacerArguments.filter((part, i) => typeof replacerArguments[i - 1] !== "number"))}\0`;
}

/** Returns undefined if replaying the call would run user code, such as a `toString` method. */
function toReplayableCall(method: RegexMethod, [input, secondArgument]: unknown[]): RegexCall | undefined {
  const isReplacer = method === Symbol.replace && typeof secondArgument === "function";
  const extraArgument = isReplacer
    ? serializeMatch
    : method === Symbol.replace || method === Symbol.split
      ? secondArgument
      : undefined;
  const isSimplePrimitive = (value: unknown): boolean => Object(value) !== value && typeof value !== "symbol";
  return isSimplePrimitive(input) && (isReplacer || isSimplePrimitive(extraArgument))
    ? [method, input, extraArgument]
    : undefined;
}

function serializeCallPart(part: unknown): string {
  const text = part === serializeMatch ? "" : String(part);
  return `${typeof part} ${text.length} ${text}`;
}

function replayCall(regex: any, [method, input, extraArgument]: RegexCall): unknown {
  const result = regex[method](input, extraArgument);
  return method === Symbol.matchAll ? [...result] : result;
}

/** Invalidates all tracked instances. Called when V8 clones values, which bypasses the hooks. */
export function invalidateTrackedRegexes(): void {
  for (const { invalidate } of instances) invalidate();
}

/** Disables tracking for the rest of this test run, because user code could observe or bypass the hooks. */
export function disableRegexTracking(): void {
  isTrackingDisabled = true;
  invalidateTrackedRegexes();
}

/** Invalidates the recorded calls. Called when user code reads match state beyond a return value, as in `RegExp.$1`. */
export function invalidateRegexResults(): void {
  for (const literal of literals.values()) literal.hasUntrackedUse ||= literal.calls.size > 0;
}

/** Reports to `listener` how each regex mutant compares with its original in the test that just ended. */
export function reportRegexComparisons(listener: RegexComparisonListener): void {
  if (literals.size === 0) return;
  for (const { isIntact, invalidate } of instances) if (!isIntact()) invalidate();
  for (const literal of literals.values()) {
    if (literal.hasUntrackedUse)
      for (const mutant of literal.mutants) listener.recordComparison(mutant, ValueComparison.unknown);
    if (literal.calls.size > 0) compareVariants(literal, listener);
    literal.hasUntrackedUse = false;
    literal.calls.clear();
  }
}

/** Removes all hooks, because a cached package may retain an instance until a later test run. */
export function releaseRegexes(): void {
  for (const { release } of instances) release();
  literals.clear();
  isTrackingDisabled = false;
}

function compareVariants({ mutants, variants, calls }: RegexLiteralState, listener: RegexComparisonListener): void {
  const recordedCalls = [...calls.values()];
  const comparisons = mutants.map((): ValueComparison => ValueComparison.unknown);
  let expectedResults: unknown[] | undefined;
  let mutantIndex = 0;
  const compareRemaining = (): void => {
    expectedResults ??= recordedCalls.map((call) => replayCall(variants[0], call));
    for (; mutantIndex < mutants.length; mutantIndex++) {
      if (timedOutMutants.has(mutants[mutantIndex]!)) continue;
      const differingCall = recordedCalls.find(
        (call, i) => !isDeepStrictEqual(replayCall(variants[mutantIndex + 1], call), expectedResults![i]),
      );
      comparisons[mutantIndex] =
        differingCall === undefined
          ? ValueComparison.same
          : differingCall[2] === serializeMatch
            ? ValueComparison.unknown
            : ValueComparison.changed;
    }
  };
  while (!runWithTimeout(compareRemaining) && expectedResults !== undefined && mutantIndex < mutants.length)
    timedOutMutants.add(mutants[mutantIndex]!);
  // A variant that the timeout interrupted has a nonzero `lastIndex`.
  for (const variant of variants) variant.lastIndex = 0;
  mutants.forEach((mutant, i) => {
    listener.recordComparison(mutant, comparisons[i]!);
    if (comparisons[i] === ValueComparison.same)
      for (const [, input] of recordedCalls.slice(0, 5)) listener.recordSample(mutant, () => [input]);
  });
}

let timeoutRunner: { readonly script: Script; readonly context: { task?: () => void } } | undefined;

function runWithTimeout(task: () => void): boolean {
  timeoutRunner ??= { script: new Script("task()"), context: createContext() };
  timeoutRunner.context.task = task;
  try {
    timeoutRunner.script.runInContext(timeoutRunner.context, { timeout: COMPARISON_TIMEOUT_MS });
    return true;
  } catch {
    return false;
  }
}
