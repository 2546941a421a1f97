import { createRequire } from "node:module";
import path from "node:path";
import type { Realm } from "../../protocol/adapter.ts";
import type { JestModule } from "./module-registry.ts";
import { assertMembers } from "./package.ts";
import type { JestModuleSystem } from "./module-system.ts";

/** jest-circus and its `expect`, loaded once for each test environment. */
export interface JestCircus {
  /** Registers with `realm` the objects that tests modify when they extend `expect`. */
  trackExpectState(realm: Realm): void;
  /** Resets jest-circus to its state before any test file was loaded. */
  resetState(): void;
  /** Returns the total number of registered hooks, tests and snapshot serializers. */
  countRegistrations(): number;
  /** Prevents the current test file's snapshots from being written. */
  disableSnapshotWrites(): void;
}

const MATCHERS_SYMBOL = Symbol.for("$$jest-matchers-object");

/** Loads jest-circus from its entry point `runnerPath`. Throws if its internals are unsupported. */
export function loadCircus(runnerPath: string, modules: JestModuleSystem, scope: any): JestCircus {
  const resolve = (name: string): string => createRequire(runnerPath).resolve(name);
  const load = (file: string): any => modules.requireInternal(file).exports;
  disableDeclarationStacks(modules.requireInternal(resolve("jest-util")), scope);
  const isBundled = path.basename(path.dirname(runnerPath)) === "build";
  const entry = resolve(isBundled ? "./jestAdapterInit.js" : "./build/legacy-code-todo-rewrite/jestAdapterInit.js");
  loadWithoutBabel(() => [load(entry), load(resolve("@jest/expect"))]);
  const removeFileHandlers = isBundled
    ? createHandlerTruncator(scope[Symbol.for("EVENT_HANDLERS")])
    : installForwardingHandlers(load(resolve("./build/state.js")));
  const { jestExpect } = load(resolve("@jest/expect"));
  const { getSerializers } = load(resolve("jest-snapshot"));
  const initialSerializerCount: number = getSerializers().length;

  const stateSymbol = Object.getOwnPropertySymbols(scope).find(
    ({ description }) => description === "JEST_STATE_SYMBOL",
  )!;
  assertMembers("test state", scope[stateSymbol], "rootDescribeBlock unhandledErrors testTimeout");
  assertMembers("expect", scope[MATCHERS_SYMBOL], "matchers state");
  const { matchers, state, customEqualityTesters = [] } = scope[MATCHERS_SYMBOL];
  const initialState = cloneInitialState(scope[stateSymbol]);

  return {
    trackExpectState(realm) {
      const sharedObjects = [
        jestExpect,
        jestExpect.not,
        matchers,
        state,
        state.suppressedErrors,
        customEqualityTesters,
      ];
      for (const object of sharedObjects) realm.trackProperties(object);
    },
    resetState() {
      removeFileHandlers();
      getSerializers().splice(0, getSerializers().length - initialSerializerCount);
      scope[stateSymbol] = cloneInitialState(initialState);
    },
    countRegistrations() {
      const { hooks, children } = scope[stateSymbol].currentDescribeBlock;
      return hooks.length + children.length + getSerializers().length;
    },
    disableSnapshotWrites() {
      state.snapshotState.save = () => ({ deleted: false, saved: false });
    },
  };
}

/** Runs `load` with Babel stubbed. jest-snapshot needs it only to write inline snapshots, which test runs never do. */
function loadWithoutBabel(load: () => unknown): void {
  const loader = createRequire(process.execPath)("node:module");
  const { _load } = loader;
  const stub: object = new Proxy({}, { get: () => stub });
  loader._load = (name: string, ...rest: unknown[]): unknown =>
    path.isAbsolute(name) && /[\\/]@babel[\\/]\w+[\\/]lib[\\/]index\.js$/.test(name) ? stub : _load(name, ...rest);
  try {
    load();
  } finally {
    loader._load = _load;
  }
}

/** Clones the jest-circus `state`. Valid only before any test is declared, when all its collections are empty. */
function cloneInitialState(state: any): unknown {
  const cloneWithEmptyCollections = (object: object): object =>
    Object.fromEntries(
      Object.entries(object).map(([name, value]) => [
        name,
        typeof value === "object" && value !== null ? new value.constructor() : value,
      ]),
    );
  const root = cloneWithEmptyCollections(state.rootDescribeBlock);
  return { ...cloneWithEmptyCollections(state), rootDescribeBlock: root, currentDescribeBlock: root };
}

/**
 * Stops Jest from capturing a stack trace for each test and hook declaration, which is slow and only used in reports.
 */
function disableDeclarationStacks(util: JestModule, { Error }: typeof globalThis): void {
  function ErrorWithStack(message = ""): Error {
    return Object.assign(Object.create(Error.prototype), { message, stack: `Error: ${message}` });
  }
  util.exports = { ...util.exports, __esModule: true, ErrorWithStack };
}

/** Jest 30 exposes its array of event `handlers`. Returns a function that removes those added after this call. */
function createHandlerTruncator(handlers: unknown[]): () => void {
  const { length } = handlers;
  return () => void handlers.splice(length);
}

/**
 * Jest 29 cannot remove event handlers, so this registers permanent ones that forward to those of the current file.
 * Returns a function that clears the current file's handlers.
 */
function installForwardingHandlers(state: any): () => void {
  const { addEventHandler } = state;
  let handlers: Array<(...args: unknown[]) => unknown> = [];
  let slotCount = 0;
  state.addEventHandler = (handler: () => unknown): void => {
    const slot = handlers.push(handler) - 1;
    if (slot === slotCount) addEventHandler((event: unknown, current: unknown) => handlers[slot]?.(event, current));
    slotCount = Math.max(slotCount, handlers.length);
  };
  return () => void (handlers = []);
}
