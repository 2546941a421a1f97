interface PoolOptions {
  readonly maxForks?: number;
  readonly maxThreads?: number;
  readonly singleFork?: boolean;
  readonly singleThread?: boolean;
}

/** The fields of Vitest's resolved configuration that limit how many test files run concurrently. */
export interface VitestConfig {
  readonly fileParallelism?: boolean;
  readonly maxWorkers?: number | string;
  readonly pool: string;
  readonly poolOptions?: Readonly<Record<string, PoolOptions>>;
  readonly providedOptions?: { readonly maxWorkers?: boolean };
}

/**
 * Returns true if a Vitest project is configured to run one test file at a time. The cold reporter embeds this
 * function's source text, so it must not reference anything outside itself.
 */
export function isSerial(
  { fileParallelism, maxWorkers, pool, poolOptions }: VitestConfig,
  rootConfig: VitestConfig,
): boolean {
  const activePoolOptions = poolOptions?.[pool] ?? {};
  // Vitest 5 fills in a default, which is 1 on two cores, and projects inherit it.
  const isDefault = rootConfig.providedOptions?.maxWorkers === false && maxWorkers === rootConfig.maxWorkers;
  const workerLimit =
    activePoolOptions.maxForks ?? activePoolOptions.maxThreads ?? (isDefault ? undefined : maxWorkers);
  return (
    fileParallelism === false ||
    Number(workerLimit) === 1 ||
    activePoolOptions.singleFork === true ||
    activePoolOptions.singleThread === true
  );
}
