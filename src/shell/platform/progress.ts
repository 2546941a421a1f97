import * as Context from "effect/Context";
import * as Effect from "effect/Effect";

/** The progress of one phase of a job. `total` is 0 if the phase's length is unknown. */
export interface ProgressEvent {
  readonly phase: string;
  readonly done: number;
  readonly total: number;
  /** A short summary, such as `3 survived`. */
  readonly detail?: string;
  /** Lines that a terminal shows below the bar, the most useful first. */
  readonly rows?: ReadonlyArray<string>;
}

/** The service that receives a job's progress through `report`. The default discards it. */
export const Progress = Context.Reference("probe/Progress", {
  defaultValue: () => ({ report: (_event: ProgressEvent): Effect.Effect<void> => Effect.void }),
});

/**
 * The service that receives, through `tell`, each line that the user should see before the job ends. The default
 * discards it.
 */
export const Notices = Context.Reference("probe/Notices", {
  defaultValue: () => ({ tell: (_line: string): Effect.Effect<void> => Effect.void }),
});
