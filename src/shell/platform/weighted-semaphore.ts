import * as Effect from "effect/Effect";

/**
 * Runs `task` with `weight` permits, or all permits if there are fewer. `ranConcurrently` returns true if another task
 * has run at any time since this one started.
 */
export type WithPermits = <A, E>(
  weight: number,
  task: (ranConcurrently: () => boolean) => Effect.Effect<A, E>,
) => Effect.Effect<A, E>;

interface PermitRequest {
  readonly weight: number;
  status: "waiting" | "granted" | "running";
  onGrant?: () => void;
}

/**
 * Creates a FIFO semaphore, so that a task that needs all permits is not starved. Every warm test run acquires a
 * permit, so a free one is granted synchronously, without the overhead of Effect's `Semaphore`.
 */
export function createWeightedSemaphore(permitCount: number): WithPermits {
  const pendingRequests = new Set<PermitRequest>();
  let freePermits = permitCount;
  let startedCount = 0;
  let runningCount = 0;
  const grantPermits = (): void => {
    for (const request of pendingRequests) {
      if (request.weight > freePermits) return;
      pendingRequests.delete(request);
      request.status = "granted";
      freePermits -= request.weight;
      request.onGrant?.();
    }
  };
  const waitForGrant = (request: PermitRequest): Effect.Effect<void> =>
    Effect.callback((resume) => {
      request.onGrant = () => resume(Effect.void);
      if (request.status === "granted") request.onGrant();
    });

  return (weight, task) =>
    Effect.suspend(() => {
      const request: PermitRequest = { weight: Math.min(weight, permitCount), status: "waiting" };
      const startTask = (): ReturnType<typeof task> => {
        request.status = "running";
        const overlapsEarlierTask = runningCount++ > 0;
        const startIndex = ++startedCount;
        return task(() => overlapsEarlierTask || startedCount > startIndex);
      };
      const acquire = Effect.suspend(() => {
        pendingRequests.add(request);
        grantPermits();
        return request.status === "waiting" ? Effect.flatMap(waitForGrant(request), startTask) : startTask();
      });
      const release = Effect.sync(() => {
        pendingRequests.delete(request);
        if (request.status !== "waiting") freePermits += request.weight;
        if (request.status === "running") runningCount--;
        grantPermits();
      });
      return Effect.ensuring(acquire, release);
    });
}
