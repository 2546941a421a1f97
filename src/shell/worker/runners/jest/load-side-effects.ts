import type { JestRuntimeInternals } from "./internals.ts";
import { isPackageFile, type JestModuleRegistry } from "./module-registry.ts";
import { wrapMethod } from "./package.ts";

/** Mocks are reset after each test run, so a package module that creates them cannot be cached. */
const MOCK_API_PATTERN =
  /\bjest\.(fn|mock|doMock|unmock|spyOn|require\w+|set\w+|use\w+Timers|retryTimes)\(|@jest\/globals/;

/**
 * Marks as tainted the package modules with load-time side effects, such as polyfills and hooks, so that each test run
 * re-evaluates them. Change detection is slow, so a package is first checked as a whole, and module by module only if
 * that finds a change.
 */
export function trackLoadSideEffects(
  { members }: JestRuntimeInternals,
  readSource: (file: string) => string,
  getRegistry: () => JestModuleRegistry,
  createChangeDetector: () => () => boolean,
): void {
  const purityByFile = new Map<string, "pure" | "suspect" | "impure">();
  let batch: string[] | undefined;
  wrapMethod(...members.execute, (execute, module, options, ...rest) => {
    const file: string = module.filename;
    if (options?.isInternalModule || !isPackageFile(file)) return execute(module, options, ...rest);
    if (!purityByFile.has(file) && MOCK_API_PATTERN.test(readSource(file))) purityByFile.set(file, "impure");
    const purity = purityByFile.get(file);
    if (purity === "impure") getRegistry().markTainted(file);
    if (purity === undefined) batch?.push(file);
    if (purity !== "suspect" && (purity !== undefined || batch !== undefined)) return execute(module, options, ...rest);

    const outerBatch = batch;
    const files = [file];
    if (purity === undefined) batch = files;
    const hasChanged = createChangeDetector();
    try {
      return execute(module, options, ...rest);
    } finally {
      batch = outerBatch;
      const observedPurity = !hasChanged() ? "pure" : files.length > 1 ? "suspect" : "impure";
      for (const loadedFile of files) {
        purityByFile.set(loadedFile, observedPurity);
        if (observedPurity !== "pure") getRegistry().markTainted(loadedFile);
      }
    }
  });
}
