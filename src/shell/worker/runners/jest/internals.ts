import { assertMembers } from "./package.ts";

/** An object and the name of one of its members, to be read, assigned or wrapped. */
type MemberReference = readonly [owner: any, name: string];

/** Version-independent access to the private members of Jest's runtime. */
export interface JestRuntimeInternals {
  /** The objects that hold per-test-file state. */
  readonly statefulObjects: ReadonlyArray<object>;
  readonly members: Readonly<
    Record<"registry" | "internalRegistry" | "read" | "compile" | "execute" | "requireMock", MemberReference>
  >;
  readonly conditions: ReadonlyArray<string>;
  readonly getModuleId: (from: string, name: string) => string;
  readonly isMocked: (id: string) => boolean;
  readonly setTestPath: (file: string) => void;
}

/** Throws if `runtime` has neither of the two supported layouts. */
export function getRuntimeInternals(runtime: any): JestRuntimeInternals {
  const internals = runtime.registries === undefined ? getMonolithicInternals(runtime) : getModularInternals(runtime);
  for (const [owner, name] of Object.values(internals.members)) assertMembers("runtime", owner, name);
  return internals;
}

/** In Jest 29 and early releases of Jest 30, all state is on `runtime` itself. */
function getMonolithicInternals(runtime: any): JestRuntimeInternals {
  assertMembers(
    "runtime",
    runtime,
    "_explicitShouldMock _shouldAutoMock _virtualMocks _resolver _testPath cjsConditions",
  );
  const conditions = runtime.cjsConditions;
  return {
    statefulObjects: [runtime],
    members: {
      registry: [runtime, "_moduleRegistry"],
      internalRegistry: [runtime, "_internalModuleRegistry"],
      read: [runtime, "readFile"],
      compile: [runtime, "createScriptFromCode"],
      execute: [runtime, "_execModule"],
      requireMock: [runtime, "requireMock"],
    },
    conditions,
    getModuleId: (from, name) => runtime._resolver.getModuleID(runtime._virtualMocks, from, name, { conditions }),
    isMocked: (id) => runtime._explicitShouldMock.get(id) ?? runtime._shouldAutoMock,
    setTestPath: (file) => void (runtime._testPath = file),
  };
}

const COMPONENT_NAMES =
  "registries mockState testState testMainModule jestGlobals executor esmLoader cjsLoader transformCache fileCache cjsExportsCache coreModule";

function getModularInternals(runtime: any): JestRuntimeInternals {
  assertMembers("runtime", runtime, `${COMPONENT_NAMES} _resolution`);
  const { registries, mockState, executor, esmLoader, fileCache } = runtime;
  assertMembers("runtime", mockState, "explicitCjsMock shouldAutoMock getCjsModuleId");
  assertMembers("runtime", executor, "testPath");
  return {
    statefulObjects: [runtime, ...COMPONENT_NAMES.split(" ").map((name) => runtime[name])],
    members: {
      registry: [registries, "moduleRegistry"],
      internalRegistry: [registries, "internalModuleRegistry"],
      read: [fileCache, "readFile"],
      compile: [executor, "compile"],
      execute: [executor, "exec"],
      requireMock: [runtime, "_requireMockWithId" in runtime ? "_requireMockWithId" : "requireMock"],
    },
    conditions: runtime._resolution.cjsConditions,
    getModuleId: (from, name) => mockState.getCjsModuleId(from, name),
    isMocked: (id) => mockState.explicitCjsMock.get(id) ?? mockState.shouldAutoMock,
    setTestPath: (file) => void (runtime._testPath = executor.testPath = esmLoader.testPath = file),
  };
}

/**
 * Returns a function that restores the current fields of `object`, including the entries of its maps and sets. Fields
 * whose value is `excludedValue` are skipped.
 */
export function createFieldRestorer(object: any, excludedValue: unknown): () => void {
  const fields = Object.entries(object).filter(([, value]) => value !== excludedValue);
  const entries = fields.map(([, value]) => (value instanceof Map || value instanceof Set ? [...value] : undefined));
  return () =>
    fields.forEach(([name, value], i) => {
      object[name] = value;
      if (value instanceof Map || value instanceof Set) value.clear();
      for (const entry of entries[i] ?? []) {
        if (value instanceof Map) value.set(entry[0], entry[1]);
        else (value as Set<unknown>).add(entry);
      }
    });
}
