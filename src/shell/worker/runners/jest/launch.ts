import { wrapMethod, type JestPackage } from "./package.ts";

/** Jest's resolved configuration. */
export interface JestSettings {
  readonly globalConfig: any;
  readonly configs: any[];
  /** True if the project is configured to run one test file at a time. */
  readonly serial: boolean;
}

/** Matches the transformers that check types by default. */
const TYPE_CHECKING_TRANSFORMER_PATH = /[\\/]node_modules[\\/](ts-jest|jest-preset-angular)[\\/]/;

const GLOBAL_CONFIG_OVERRIDES = {
  collectCoverage: false,
  coverageThreshold: undefined,
  notify: false,
  passWithNoTests: true,
  reporters: [],
  testFailureExitCode: 1,
  testResultsProcessor: undefined,
  updateSnapshot: "none",
  watch: false,
  watchAll: false,
  watchman: false,
};

/**
 * Runs Jest's CLI with `args` in this process, without coverage, type checks, reporters or snapshot updates.
 * `adjustSettings` may modify the resolved configuration before Jest uses it.
 */
export function launchJest(
  jest: JestPackage,
  args: ReadonlyArray<string>,
  adjustSettings: (settings: JestSettings) => void,
): Promise<void> {
  process.env.NODE_ENV ??= "test";
  wrapMethod(jest.load("jest-config"), "readConfigs", async (readConfigs, argv, projects) => {
    const resolved = await readConfigs(argv, projects);
    const settings: JestSettings = {
      globalConfig: { ...resolved.globalConfig, ...GLOBAL_CONFIG_OVERRIDES },
      configs: resolved.configs.map((config: any) => ({ ...config, transform: disableTypeChecks(config) })),
      serial:
        resolved.globalConfig.detectOpenHandles ||
        (resolved.globalConfig.maxWorkers === 1 && (await isSingleWorkerRequested(jest, argv))),
    };
    adjustSettings(settings);
    return { ...resolved, ...settings };
  });
  return jest.load("jest-cli").run([...args]);
}

/** Returns a project's `transform` entries with type checking turned off. */
function disableTypeChecks({ transform, globals }: any): unknown[] {
  return transform.map(([pattern, transformer, options]: [string, string, any]) => {
    if (!TYPE_CHECKING_TRANSFORMER_PATH.test(transformer)) return [pattern, transformer, options];
    // Inline options are merged with `tsconfig.json`, but they cannot be combined with the path of another file.
    const configured = options?.tsconfig ?? globals["ts-jest"]?.tsconfig;
    const tsconfig = typeof configured === "string" ? configured : { ...configured, noEmitOnError: false };
    return [pattern, transformer, { ...options, diagnostics: false, tsconfig }];
  });
}

/** Returns true if the user requested one worker. On a two-core machine, Jest's default is also one worker. */
async function isSingleWorkerRequested(jest: JestPackage, { runInBand, maxWorkers, config }: any): Promise<boolean> {
  if (runInBand) return true;
  // Before Jest 29 there is no API for reading the unresolved configuration.
  if (jest.load("jest-config").readInitialOptions === undefined) return String(maxWorkers) === "1";
  try {
    const options = config?.startsWith("{")
      ? JSON.parse(config)
      : (await jest.load("jest-config").readInitialOptions(config, { skipMultipleConfigError: true })).config;
    return String(maxWorkers ?? options.maxWorkers) === "1";
  } catch {
    return true;
  }
}
