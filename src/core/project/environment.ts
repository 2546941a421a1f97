/** Variables that programs need in order to run and that contain no credential. */
const ALLOWED_VARIABLE =
  /^(PATH|TZ|TZDIR|LANG|LANGUAGE|LC_\w+|USER|USERNAME|LOGNAME|SHELL|NODE_ICU_DATA|LD_LIBRARY_PATH|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|OS|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS)$/i;

/** Variables set by terminals, shells and package managers. Messages omit them, so that relevant names stand out. */
const TERMINAL_VARIABLE =
  /^(_|PWD|OLDPWD|SHLVL|HOSTNAME|TERM\w*|COLOR\w*|LS_COLORS|PS\d|EDITOR|VISUAL|PAGER|LESS\w*|INIT_CWD|NODE|PROBE_\w+|NO_COLOR|FORCE_COLOR|(npm|NVM|XDG|SSH|VSCODE)_\w+)$/;

/** The discard port, where nothing listens. */
const UNREACHABLE_PROXY = "http://127.0.0.1:9";
const LOOPBACK_HOSTS = "localhost,127.0.0.1,::1,[::1],0.0.0.0";

export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;

export interface TestEnvironmentOptions {
  readonly home: string;
  readonly tmp: string;
  /** Directories to prepend to `PATH`. */
  readonly bins: ReadonlyArray<string>;
  /** The separator of `PATH` entries. */
  readonly delimiter: string;
}

export interface TestEnvironment {
  readonly env: Record<string, string>;
  /** The sorted names of the variables that are not passed to tests, except those that match `TERMINAL_VARIABLE`. */
  readonly withheld: ReadonlyArray<string>;
  /** The values of the variables that the user passed by name. */
  readonly secrets: ReadonlyArray<string>;
}

/** Returns the defined variables of `parentEnv` whose name satisfies `isSelected`. */
export function pickVariables(
  parentEnv: EnvironmentVariables,
  isSelected: (name: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(parentEnv).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && isSelected(entry[0]),
    ),
  );
}

/** Returns the allow-listed variables of `parentEnv`, with `CI=1` and the given home and temporary directories. */
export function createBaseEnvironment(
  parentEnv: EnvironmentVariables,
  homeDirectory: string,
  tempDirectory: string,
): Record<string, string> {
  const allowed = pickVariables(parentEnv, (name) => ALLOWED_VARIABLE.test(name));
  return {
    ...allowed,
    CI: "1",
    HOME: homeDirectory,
    USERPROFILE: homeDirectory,
    TMPDIR: tempDirectory,
    TMP: tempDirectory,
    TEMP: tempDirectory,
  };
}

/**
 * Creates the environment for mutated tests: `createBaseEnvironment`, plus proxy variables that point to a closed port.
 * A variable in `passedNames` keeps its value from `parentEnv`, which overrides those defaults.
 */
export function createTestProcessEnvironment(
  parentEnv: EnvironmentVariables,
  passedNames: ReadonlyArray<string>,
  { home: homeDirectory, tmp: tempDirectory, bins: binDirectories, delimiter }: TestEnvironmentOptions,
): TestEnvironment {
  const passedVariables = pickVariables(parentEnv, (name) => passedNames.includes(name));
  const proxies = {
    HTTP_PROXY: UNREACHABLE_PROXY,
    HTTPS_PROXY: UNREACHABLE_PROXY,
    ALL_PROXY: UNREACHABLE_PROXY,
    NO_PROXY: LOOPBACK_HOSTS,
  };
  const env: Record<string, string> = {
    ...createBaseEnvironment(parentEnv, homeDirectory, tempDirectory),
    // A type error must not count as a test failure.
    TS_NODE_LOG_ERROR: "true",
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value])),
    ...passedVariables,
  };
  // Windows spells it `Path`.
  const pathName = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  env[pathName] = [...binDirectories, env[pathName]].filter(Boolean).join(delimiter);
  return {
    env,
    withheld: Object.keys(
      pickVariables(parentEnv, (name) => !Object.hasOwn(env, name) && !TERMINAL_VARIABLE.test(name)),
    ).toSorted(),
    secrets: Object.values(passedVariables),
  };
}
