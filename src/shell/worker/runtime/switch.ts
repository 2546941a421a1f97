import { type Context, runInContext } from "node:vm";
import { applyBinaryOperator } from "../../../core/mutation/instrument/binary-operators.ts";
import { SWITCH_GLOBAL } from "../../../core/mutation/instrument/text-patch.ts";
import type { LoopShape } from "../../../core/mutation/model/loop-detection.ts";
import { NO_MUTANT } from "../../../core/mutation/model/test-run.ts";
import { loopGuard } from "./loop-guard.ts";
import { tryRead, callPureMethod, readOptionalMember, readMember, requirePrimitive } from "../recording/safe-read.ts";
import type { CoverageListener } from "../recording/recorder.ts";
import { ValueComparison } from "../recording/value-comparison.ts";

/** Receives the events of instrumented code. */
export interface SwitchListener extends CoverageListener {
  /** Called the first time that the active mutant's code runs. */
  onMutantReached(): void;
  /** Called when an instrumented module is evaluated. That module is the stack frame above `caller`. */
  onModuleLoad(caller: (uninstrumentedMutants: number[]) => void): void;
}

// Captured at load time, because a test may replace any built-in while the switch is in use.
const { defineProperty, is } = Object;

let activeMutant = NO_MUTANT;
let isRecording = false;
let wasReached = false;
let listener: SwitchListener;
let leftOperand: unknown;
let applyOperator = applyBinaryOperator;

/** Activates `mutant`, or no mutant if it is -1. `record` turns coverage recording on. */
export function setSwitch(mutant: number, record: boolean, newListener: SwitchListener): void {
  activeMutant = mutant;
  isRecording = record;
  probe.looking = record;
  wasReached = false;
  listener = newListener;
}

/**
 * Installs the switch in `context`. Mutated operators are evaluated there, so they throw that context's error classes.
 */
export function installSwitchInContext(context: Context): void {
  // A lexical variable is much faster to read than a property of a context's global object.
  const scope = runInContext(`let ${SWITCH_GLOBAL}; (value) => ((${SWITCH_GLOBAL} = value), this)`, context)(probe);
  defineProperty(scope, SWITCH_GLOBAL, { value: probe, configurable: true });
  applyOperator = runInContext(`(${applyBinaryOperator.toString()})`, context);
}

function reachActiveMutant(): true {
  if (!wasReached) listener.onMutantReached();
  wasReached = true;
  loopGuard.tick();
  return true;
}

/**
 * Side-effect-free thunks: the first returns true if the mutant produces the original value; the rest read operands.
 */
type ValueCheck = readonly [() => unknown, ...Array<(() => unknown) | undefined>];

function evaluateSwitch(mutant: number, check?: false | ValueCheck): boolean {
  if (mutant === activeMutant) return reachActiveMutant();
  if (isRecording) compareWithOriginal(mutant, check, ValueComparison.unknown);
  return false;
}

function compareWithOriginal(mutant: number, check: false | ValueCheck | undefined, fallback: ValueComparison): void {
  const isSame = check && listener.needsComparison(mutant) ? tryRead(check[0]) : undefined;
  listener.recordEvaluation(
    mutant,
    isSame === true ? ValueComparison.same : isSame === false ? ValueComparison.changed : fallback,
  );
  if (!check || isSame !== true) return;
  tryRead(() => listener.recordSample(mutant, () => Array.from(check.slice(1), (read) => tryRead(read!))));
}

function compareOperators(
  a: unknown,
  b: unknown,
  operator: string,
  mutant: number,
  mutatedOperator: string | undefined,
): void {
  const isStrictEquality = operator.length === 3 && operator[1] === "=";
  const isSame = (): boolean =>
    is(
      isStrictEquality
        ? applyOperator(operator, a, b)
        : applyOperator(operator, requirePrimitive(a), requirePrimitive(b)),
      applyOperator(mutatedOperator, a, b),
    );
  evaluateSwitch(mutant, [isSame, () => a, () => b]);
}

const ALWAYS_SAME: ValueCheck = [() => true];

function onModuleLoad(uninstrumentedMutants: number[]): void {
  listener.onModuleLoad(onModuleLoad);
  for (let i = 0; i < uninstrumentedMutants.length; i++) evaluateSwitch(uninstrumentedMutants[i]!);
}

/** The mutant switch. `core/mutation/instrument` emits calls to it as text, so a member can only be renamed in both. */
export const probe = {
  /** True while coverage is recorded. */
  looking: false,
  /** Returns true if the mutant is active. While recording, also records that the test reached it. */
  on: evaluateSwitch,
  load: onModuleLoad,
  member: readMember,
  maybe: readOptionalMember,
  primitive: requirePrimitive,
  call: callPureMethod,
  same: is,
  /** Like `on`, for an expression whose original value is passed to `gave` afterwards. */
  ask(mutant: number, check?: false | ValueCheck): boolean {
    if (mutant === activeMutant) return reachActiveMutant();
    if (isRecording) compareWithOriginal(mutant, check, ValueComparison.pending);
    return false;
  },
  /** Returns the original `value`, after comparing it with `mutatedValue`, as a boolean if `asBoolean` is true. */
  gave(mutant: number, mutatedValue: unknown, asBoolean: boolean, value: unknown): unknown {
    if (isRecording)
      tryRead(() => listener.recordOriginalValue(mutant, (asBoolean ? !!value : value) === mutatedValue, value));
    return value;
  },
  tick: loopGuard.tick,
  /** Returns true if `mutant` is active. Records no coverage. */
  is: (mutant: number): boolean => mutant === activeMutant && reachActiveMutant(),
  /** Like `on`, in the initializer of a constant. The mutant counts as unchanged until `read` reports a use. */
  made: (mutant: number): boolean => evaluateSwitch(mutant, ALWAYS_SAME),
  read(firstMutant: number, lastMutant: number): void {
    if (!isRecording || !listener.needsComparison(lastMutant)) return;
    for (let mutant = firstMutant; mutant <= lastMutant; mutant++)
      listener.recordEvaluation(mutant, ValueComparison.unknown);
  },
  /**
   * Returns the regex literal `value`. While recording, `variants` holds its mutants and a factory for their values.
   */
  regex(value: RegExp, variants: false | readonly [number[], () => RegExp[]]): RegExp {
    if (variants) listener.trackRegex(value, variants[0], variants[1]);
    return value;
  },
  negate: (mutant: number, value: unknown): unknown => (evaluateSwitch(mutant) ? !value : value),
  binary(
    a: unknown,
    b: unknown,
    operator: string,
    firstMutant: number,
    firstOperator: string,
    secondMutant?: number,
    secondOperator?: string,
  ): unknown {
    if (firstMutant === activeMutant && reachActiveMutant()) return applyOperator(firstOperator, a, b);
    if (secondMutant === activeMutant && reachActiveMutant()) return applyOperator(secondOperator, a, b);
    if (isRecording) {
      compareOperators(a, b, operator, firstMutant, firstOperator);
      if (secondMutant !== undefined) compareOperators(a, b, operator, secondMutant, secondOperator);
    }
    return applyOperator(operator, a, b);
  },
  /** Returns true if `operator` evaluates its right operand after `value`. Otherwise `left` returns the result. */
  goesOn(value: unknown, operator: string): boolean {
    leftOperand = value;
    return operator === "&&" ? !!value : operator === "||" ? !value : value === undefined || value === null;
  },
  left: (): unknown => leftOperand,
  /** Records coverage when `arrow.length` is read: a mutant that drops the parameters is observable without a call. */
  arity(mutant: number, arrow: () => unknown): unknown {
    const { length } = arrow;
    if (!isRecording || length === 0) return arrow;
    return defineProperty(arrow, "length", { get: () => evaluateSwitch(mutant) || length, configurable: true });
  },
  enter: loopGuard.enterLoop,
  turn(
    loopId: string,
    shape: LoopShape,
    readDistances: () => unknown[],
    readControlValues: () => unknown[],
    emptyBodyMutant?: number,
    evaluateCondition?: () => unknown,
  ): void {
    const isBodyEmpty = emptyBodyMutant === activeMutant;
    if (isBodyEmpty && evaluateCondition && tryRead(() => !!evaluateCondition()) === true)
      loopGuard.abort("non-terminating", "Infinite loop: the body is empty and the condition is true.");
    else
      tryRead(() =>
        loopGuard.sampleLoop(
          loopId,
          { ...shape, emptied: isBodyEmpty && !evaluateCondition },
          readDistances,
          readControlValues(),
        ),
      );
  },
};
