// A canary is a throw that first creates a marker file. It shows whether the tests execute a piece of code at all.
import type { Verdict } from "../model/result.ts";
import { type ColdRun, isPassingRun } from "./cold-run.ts";

export interface CanaryResult {
  readonly run: ColdRun;
  readonly createdMarker: boolean;
}

export function getCanaryVerdict({ run, createdMarker }: CanaryResult): Verdict {
  return { status: createdMarker || run.outcome === "failed" ? "Killed" : "Survived", engine: "cold" };
}

/** Returns whether tests whose baseline passes loaded the canary's file, or `undefined` if it did not build. */
export function isLoadedByPassingTests({ run, createdMarker }: CanaryResult): boolean | undefined {
  return run.outcome === "unbuilt" ? undefined : createdMarker || !isPassingRun(run);
}

/** Returns true if tests that fail anyway may have loaded the canary's file. Their failure itself proves nothing. */
export function isLoadedByFailingTests({ run, createdMarker }: CanaryResult): boolean {
  return createdMarker || (run.outcome !== "passed" && run.outcome !== "failed");
}
