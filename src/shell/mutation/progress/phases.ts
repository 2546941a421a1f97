import * as Effect from "effect/Effect";
import { Progress } from "../../platform/progress.ts";

/** Appends `suffix` to the name of every phase that a job reports. */
export function withPhaseSuffix(suffix: string): <A, E, R>(job: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R> {
  return (job) =>
    Progress.use(({ report }) =>
      Effect.provideService(job, Progress, {
        report: (event) => report({ ...event, phase: `${event.phase} ${suffix}` }),
      }),
    );
}

/** As `Effect.forEach`, and reports each finished item as progress of `phase`. */
export const forEachWithProgress = Effect.fnUntraced(function* <Item, A, E>(
  phase: string,
  items: ReadonlyArray<Item>,
  concurrency: number,
  process: (item: Item) => Effect.Effect<A, E>,
): Effect.fn.Return<A[], E> {
  if (items.length === 0) return [];
  const { report } = yield* Progress;
  let done = 0;
  yield* report({ phase, done, total: items.length });
  const reportItem = (): Effect.Effect<void> => report({ phase, done: ++done, total: items.length });
  return yield* Effect.forEach(items, (item) => Effect.tap(process(item), reportItem), { concurrency });
});
