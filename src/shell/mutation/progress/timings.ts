import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { MutationResult } from "../../../core/mutation/model/result.ts";
import { createTimingRecorder, type TimingRecorder } from "../../../core/mutation/model/timings.ts";
import { Progress } from "../../platform/progress.ts";

/** Where the engines report what their time was spent on. The default discards it. */
export const TimingSink = Context.Reference("probe/TimingSink", {
  defaultValue: (): Pick<TimingRecorder, "recordWork" | "recordFallback"> => ({
    recordWork: () => {},
    recordFallback: () => {},
  }),
});

/** Adds `timings` to the result of `run`. Its phases are those that `run` reports as progress. */
export const withTimings = Effect.fnUntraced(function* <E>(
  run: Effect.Effect<MutationResult, E>,
): Effect.fn.Return<MutationResult, E> {
  const recorder = createTimingRecorder();
  const { report } = yield* Progress;
  const result = yield* run.pipe(
    Effect.provideService(TimingSink, recorder),
    Effect.provideService(Progress, {
      report: (event) => Effect.map(report(event), () => recorder.enterPhase(event.phase, performance.now())),
    }),
  );
  return { ...result, timings: recorder.finish(performance.now()) };
});
