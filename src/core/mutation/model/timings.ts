import { NO_MUTANT, type TestRunRequest, type TestRunResult } from "./test-run.ts";

/** The purposes of a test run. `runaway` is a run that did not terminate normally. */
export const WORK_KINDS = ["recording", "failed", "passed", "runaway", "control", "cold"] as const;

export type WorkKind = (typeof WORK_KINDS)[number];

export interface TimeSpent {
  readonly trials: number;
  /** Summed over the workers. */
  readonly ms: number;
  /** The part of `ms` that was spent inside warm tests and their hooks. */
  readonly testsMs: number;
}

/** A test file that could not run in a reused worker. An empty `file` stands for a whole suite. */
export interface Fallback {
  readonly file: string;
  readonly to: "fresh" | "cold";
  readonly reason: string;
}

/** Where the time of a run went. */
export interface Timings {
  /** In the order of their first start. They add up to the run. */
  readonly phases: ReadonlyArray<{ readonly phase: string; readonly ms: number }>;
  readonly work: ReadonlyArray<{ readonly work: WorkKind } & TimeSpent>;
  /** The slowest first. An empty `file` stands for a whole suite, or for several files run cold together. */
  readonly files: ReadonlyArray<{ readonly file: string } & TimeSpent>;
  readonly fallbacks: ReadonlyArray<Fallback>;
}

export function classifyWork({ mutant, record, tests }: TestRunRequest, { status }: TestRunResult): WorkKind {
  if (mutant === NO_MUTANT) return record && tests === undefined ? "recording" : "control";
  return status === "passed" || status === "failed" ? status : "runaway";
}

/** Accumulates the `Timings` of a run. */
export interface TimingRecorder {
  /** Starts `phase` at `atMs`. The same phase of different packages of a monorepo counts as one. */
  readonly enterPhase: (phase: string, atMs: number) => void;
  readonly recordWork: (file: string, work: WorkKind, ms: number, testsMs: number) => void;
  readonly recordFallback: (fallback: Fallback) => void;
  readonly finish: (atMs: number) => Timings;
}

export function createTimingRecorder(): TimingRecorder {
  const phases = new Map<string, number>();
  const timeByWork = new Map<WorkKind, TimeSpent>();
  const files = new Map<string, TimeSpent>();
  const fallbacks: Fallback[] = [];
  let current: { phase: string; startMs: number } | undefined;
  const enter = (phase: string, atMs: number): void => {
    if (current) phases.set(current.phase, (phases.get(current.phase) ?? 0) + atMs - current.startMs);
    current = { phase: phase.replace(/ in .*/s, ""), startMs: atMs };
  };
  const roundTimes = ({ trials, ms, testsMs }: TimeSpent): TimeSpent => ({
    trials,
    ms: Math.round(ms),
    testsMs: Math.round(testsMs),
  });
  return {
    enterPhase: enter,
    recordWork(file, work, ms, testsMs) {
      const addRun = (total: TimeSpent = { trials: 0, ms: 0, testsMs: 0 }): TimeSpent => ({
        trials: total.trials + 1,
        ms: total.ms + ms,
        testsMs: total.testsMs + Math.min(ms, testsMs),
      });
      timeByWork.set(work, addRun(timeByWork.get(work)));
      files.set(file, addRun(files.get(file)));
    },
    recordFallback: (fallback) => void fallbacks.push(fallback),
    finish(atMs) {
      enter("", atMs);
      return {
        phases: [...phases].map(([phase, ms]) => ({ phase, ms: Math.round(ms) })),
        work: WORK_KINDS.filter((work) => timeByWork.has(work)).map((work) => ({
          work,
          ...roundTimes(timeByWork.get(work)!),
        })),
        files: [...files].map(([file, spent]) => ({ file, ...roundTimes(spent) })).toSorted((a, b) => b.ms - a.ms),
        fallbacks,
      };
    },
  };
}
