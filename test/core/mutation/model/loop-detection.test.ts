import * as fc from "fast-check";
import { expect, test } from "vitest";
import { instrumentSource } from "../../../../src/core/mutation/instrument/instrument.ts";
import {
  updateLoopTrend,
  diagnoseLoops,
  type LoopShape,
  type LoopTrend,
} from "../../../../src/core/mutation/model/loop-detection.ts";
import { NO_MUTANT } from "../../../../src/core/mutation/model/test-run.ts";
import { loopGuard } from "../../../../src/shell/worker/runtime/loop-guard.ts";
import { createCoverageRecorder } from "../../../../src/shell/worker/recording/recorder.ts";
import { probe, setSwitch } from "../../../../src/shell/worker/runtime/switch.ts";
import { planText } from "../planning-helpers.ts";

const baseline = { ms: 10, skippedMs: 0, ticks: 100 };
const anyShape = fc.record({ closed: fc.boolean(), counted: fc.boolean(), whole: fc.boolean(), emptied: fc.boolean() });
const createOverrun = (cpuMs: number, heapGrowth = 0, clockReads = 0) => ({
  cpuMs,
  heapGrowth,
  clockReads,
  ticks: 1e9,
});
const UNANALYZED_SHAPE = { closed: false, counted: false, whole: false };

function createTrend(shape: LoopShape, start: number, step: number): LoopTrend {
  let trend: LoopTrend | undefined;
  for (let i = 0; i < 200; i++)
    trend = updateLoopTrend(trend, shape, { distances: [start + i * step], controlValues: [i * step] });
  return trend!;
}

test("diagnoseLoops never reports a loop that approaches its end as infinite", async () => {
  const property = fc.property(anyShape, fc.integer({ min: 1 }), fc.nat(), fc.nat(), (shape, step, cpuMs, heap) => {
    expect(diagnoseLoops([createTrend(shape, 1e15, -step)], createOverrun(cpuMs, heap), baseline)?.status).not.toBe(
      "non-terminating",
    );
    expect(diagnoseLoops([createTrend(shape, -1e15, step)], createOverrun(cpuMs, heap), baseline)?.status).not.toBe(
      "non-terminating",
    );
  });
  await fc.assert(property);
});

test("diagnoseLoops gives CPU time to a loop that other code may control", () => {
  expect(diagnoseLoops([createTrend(UNANALYZED_SHAPE, 0, 1)], createOverrun(0), baseline)).toBeUndefined();
  expect(diagnoseLoops([createTrend(UNANALYZED_SHAPE, 5, 0)], createOverrun(1000), baseline)).toBeUndefined();
  expect(diagnoseLoops([], createOverrun(60_000), baseline)?.status).toBe("non-terminating");
});

test("diagnoseLoops gives an emptied loop less time, unless it may be waiting for a deadline", () => {
  const emptied = [createTrend({ ...UNANALYZED_SHAPE, emptied: true }, 5, 0)];
  expect(diagnoseLoops(emptied, createOverrun(200), baseline)).toBeUndefined();
  expect(diagnoseLoops(emptied, createOverrun(1000), baseline)?.status).toBe("non-terminating");
  expect(diagnoseLoops(emptied, { ...createOverrun(1000), ticks: 1e6 }, baseline)).toBeUndefined();
  expect(diagnoseLoops(emptied, createOverrun(1000, 0, 1e6), baseline)).toBeUndefined();
  expect(diagnoseLoops(emptied, createOverrun(60_000, 0, 1e6), baseline)?.status).toBe("inconclusive");
});

/** Runs a script under the loop guard, and returns the status with which it was stopped, if it was. */
function runMonitored(script: string): string | undefined {
  let status: string | undefined;
  setSwitch(NO_MUTANT, false, { ...createCoverageRecorder(0), onMutantReached() {}, onModuleLoad() {} });
  loopGuard.reset({ ...baseline, ms: 1e9 }, (diagnosis) => (status = diagnosis.status));
  try {
    const { text } = instrumentSource(planText(script, "all", "a.cjs"), 0, "unused");
    // oxlint-disable-next-line typescript/no-implied-eval
    new Function("globalThis", "__probe__", text)({ __probe__: probe }, probe);
  } catch (error) {
    if (status === undefined) throw error;
  } finally {
    loopGuard.reset(undefined);
  }
  return status;
}

test.each([
  "for (let i = 0; i < 3; i--) String(i);",
  "let scale = 1; while (scale % 2 !== 2) scale *= 10;",
  "let i = 0, j = 0, sum = 0; while (i < 2 && j < 2) { const a = i + j; if (a > 0) i++; sum += 1; }",
  "const queue = [1]; while (queue.length) queue.at(0);",
  "a: b: while (true) continue a;",
  "let node = { kind: 1 }, kind = 1; while (kind === 1) ({ kind } = node);",
])("loop detection stops %s", (script) => expect(runMonitored(script)).toBe("non-terminating"));

test.each([
  "let n = 0; while (true) if (++n > 2e5) break;",
  "let i = 0, carry = 0; while (i < 2) { carry++; const full = carry % 1e5 === 0; if (full) i++; }",
  "const once = () => { let i = 0; while (i < 1) i++; }; Array.from({ length: 2e5 }, once);",
  "let n = 0; const more = () => n++ < 2e5; while (more());",
  "const box = { n: 2e5 }; while (box.n) box.n--;",
  "let node = Array(2e5).fill().reduce((next) => ({ next }), null); while (node !== null) ({ next: node } = node);",
  "const all = Array(2e5).fill(1).values(); let one = 1; while (one === 1) [one] = all;",
])("loop detection lets %s finish", (script) => expect(runMonitored(script)).toBeUndefined());
