import * as Effect from "effect/Effect";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createBarDisplay, createLineDisplay, showProgress } from "../../../src/cli/output/progress.ts";
import { Progress } from "../../../src/shell/platform/progress.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A baseline, then 25 trials of a second each. */
const job = Effect.gen(function* () {
  const { report } = yield* Progress;
  yield* report({ phase: "Baseline", done: 0, total: 0 });
  for (let done = 0; done < 25; done++) {
    yield* report({ phase: "Trials", done, total: 25 });
    vi.advanceTimersByTime(1000);
  }
});

test("createLineDisplay prints a line for each phase, and one every ten seconds", () => {
  const printed: string[] = [];
  Effect.runSync(
    showProgress(
      job,
      createLineDisplay((text) => printed.push(text)),
    ),
  );
  expect(printed).toEqual(["Baseline\n", "Trials: 0/25\n", "Trials: 9/25, 18s left\n", "Trials: 19/25, 6.3s left\n"]);
});

test.each<[string, Effect.Effect<void, string>]>([
  ["success", Effect.void],
  ["failure", Effect.fail("red")],
  ["interruption", Effect.interrupt],
])("createBarDisplay stays on one line and is erased after %s", (_, finalEffect) => {
  const printed: string[] = [];
  const display = createBarDisplay(
    (text) => printed.push(text),
    () => 80,
  );
  Effect.runSyncExit(showProgress(Effect.andThen(job, finalEffect), display));
  expect(printed.join("")).toContain("█");
  expect(printed.join("")).not.toContain("\n");
  expect(printed.at(-1)).toBe("\r\x1b[K");
  expect(vi.getTimerCount()).toBe(0);
});

test("createBarDisplay truncates rows to the terminal, redraws them in place and erases them", () => {
  const printed: string[] = [];
  const display = createBarDisplay(
    (text) => void printed.push(text),
    () => 8,
    () => 4,
  );
  const state = { phase: "Run", done: 0, total: 0, elapsedMs: 0 };
  display.show({ ...state, rows: ["a long row", "b", "too many"] });
  display.show({ ...state, rows: ["c"] });
  display.clear();
  expect(printed).toEqual([
    "\rRun  \x1b[K\na long…\x1b[K\nb\x1b[K",
    "\x1b[2A\rRun  \x1b[K\nc\x1b[K\x1b[J",
    "\x1b[1A\r\x1b[K\x1b[J",
  ]);
});
