import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import * as Stream from "effect/Stream";
import { Notices, Progress, type ProgressEvent } from "../platform/progress.ts";

/** An event of a running job. `done` is emitted once, as the last event. */
export type JobEvent<A> =
  | ({ readonly kind: "progress" } & ProgressEvent)
  | { readonly kind: "notice"; readonly line: string }
  | { readonly kind: "done"; readonly result: A };

/**
 * Runs a job as a stream of events. A slow consumer does not block the job. A consumer that stops early interrupts the
 * job, and waits for its finalizers.
 *
 * @param job Any job of this library, such as `mutate()`.
 * @returns A stream that ends with a `done` event, or fails with the job's error after the events that preceded it.
 */
export function events<A, E, R>(job: Effect.Effect<A, E, R>): Stream.Stream<JobEvent<A>, E, R> {
  return Stream.callback<JobEvent<A>, E, R>((queue) => {
    const emitEvent = (event: JobEvent<A>): Effect.Effect<void> => Effect.asVoid(Queue.offer(queue, event));
    return job.pipe(
      Effect.provideService(Progress, { report: (event) => emitEvent({ kind: "progress", ...event }) }),
      Effect.provideService(Notices, { tell: (line) => emitEvent({ kind: "notice", line }) }),
      Effect.flatMap((result) => emitEvent({ kind: "done", result })),
      Effect.matchCauseEffect({
        onSuccess: () => Queue.end(queue),
        onFailure: (cause) => Queue.failCause(queue, cause),
      }),
    );
  });
}
