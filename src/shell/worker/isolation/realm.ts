import { createRequire, syncBuiltinESMExports } from "node:module";
import type { Realm } from "../protocol/adapter.ts";

type PropertyDescriptors = Map<PropertyKey, PropertyDescriptor>;

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { is } = Object;

const BUILT_IN_NAMES =
  "Object Function Array String Number Boolean Symbol BigInt RegExp Date Error TypeError Promise Map Set WeakMap WeakSet Math JSON Reflect Intl URL Buffer console performance crypto";
const CORE_MODULES = ["fs", "fs/promises", "os", "path", "child_process", "http", "https", "crypto", "util", "net"];

/**
 * Captures the current state of `scope` as the state to restore after each test run. `scope` is the global object of
 * the worker or of a `vm` context.
 */
export function captureRealm(scope: typeof globalThis = globalThis): Realm {
  const { process } = scope;
  const isMainContext = scope === globalThis;
  const trackedObjects = new Map<object, PropertyDescriptors>();
  let cleanups: Array<() => void> = [];
  let persistDepth = 0;
  const addCleanup = (cleanup: () => void): void => {
    if (persistDepth === 0) cleanups.push(cleanup);
  };
  const trackProperties = (object: object): void => void trackedObjects.set(object, getPropertyDescriptors(object));

  revertSettersOnRestore(scope, addCleanup);
  const builtIns = BUILT_IN_NAMES.split(" ").map((name) => (scope as any)[name]);
  for (const object of [scope, process, ...(isMainContext ? [process.stdout, process.stderr] : []), ...builtIns])
    if (object) trackProperties(object);
  for (const value of builtIns) if (typeof value === "function") trackProperties(value.prototype);
  const requireModule = createRequire(process.execPath);
  const isLoaded = (name: string): boolean =>
    isMainContext && (process as any).moduleLoadList.includes(`NativeModule ${name}`);
  const coreModules = new Set<object>(CORE_MODULES.filter(isLoaded).map((name) => requireModule(name)));
  coreModules.forEach(trackProperties);
  let restoreProcess = captureProcess(process);

  return {
    trackProperties,
    addCleanup,
    beginPersistentChanges() {
      const initialState = [...trackedObjects.keys()].map(
        (object) => [object, getPropertyDescriptors(object)] as const,
      );
      const env = { ...process.env };
      persistDepth++;
      return () => {
        persistDepth--;
        for (const [object, previous] of initialState) {
          for (const [key, current] of getPropertyDescriptors(object))
            if (!isSameDescriptor(current, previous.get(key))) trackedObjects.get(object)!.set(key, current);
        }
        restoreProcess = restoreProcess.persistEnvChanges(env);
      };
    },
    createChangeDetector() {
      const snapshots = [...trackedObjects.keys()].map(snapshotProperties);
      const serializeState = (): string =>
        JSON.stringify([
          cleanups.length,
          process.env,
          process.eventNames().map((event) => process.listenerCount(event)),
        ]);
      const initialState = serializeState();
      return () => serializeState() !== initialState || !snapshots.every((isUnchanged) => isUnchanged());
    },
    restore() {
      // Restore properties first, because the rest of this function relies on intact prototypes.
      let moduleChanged = false;
      trackedObjects.forEach((properties, object) => {
        if (restoreProperties(object, properties) && coreModules.has(object)) moduleChanged = true;
      });
      if (moduleChanged) syncBuiltinESMExports();
      for (const cleanup of cleanups.toReversed()) cleanup();
      cleanups = [];
      restoreProcess();
    },
  };
}

/** Returns a function that returns true while the own properties of `object` are unchanged since this call. */
export function snapshotProperties(object: object): () => boolean {
  const properties = getPropertyDescriptors(object);
  return () => {
    const keys = ownKeys(object);
    const isUnchanged = (key: PropertyKey): boolean =>
      isSameDescriptor(getOwnPropertyDescriptor(object, key), properties.get(key)) ||
      isNodeInternalProperty(object, key);
    return keys.length >= properties.size && keys.every(isUnchanged);
  };
}

function getPropertyDescriptors(object: object): PropertyDescriptors {
  return new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key)!]));
}

function isSameDescriptor(a: PropertyDescriptor | undefined, b: PropertyDescriptor | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return is(a.value, b.value) && a.get === b.get && a.set === b.set;
}

/** Resets `object` to `properties`, except for Node's internal properties. Returns true if anything had changed. */
function restoreProperties(object: object, properties: PropertyDescriptors): boolean {
  let changed = false;
  const keys = ownKeys(object);
  let presentCount = 0;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i]!;
    const expected = properties.get(key);
    if (expected !== undefined) presentCount++;
    if (isSameDescriptor(getOwnPropertyDescriptor(object, key), expected) || isNodeInternalProperty(object, key))
      continue;
    changed = true;
    if (expected === undefined) deleteProperty(object, key);
    else defineProperty(object, key, expected);
  }
  if (presentCount === properties.size) return changed;
  properties.forEach((expected, key) => defineProperty(object, key, expected));
  return true;
}

function isNodeInternalProperty(object: object, key: PropertyKey): boolean {
  const isProcessOrStream =
    Reflect.get(object, Symbol.toStringTag) === "process" || object === process.stdout || object === process.stderr;
  return isProcessOrStream && (typeof key === "symbol" || String(key).startsWith("_"));
}

/**
 * Test environments define globals as accessors, whose descriptors do not change on assignment. Wraps each setter of
 * `scope` to register a cleanup that restores the previous value.
 */
function revertSettersOnRestore(scope: object, addCleanup: (cleanup: () => void) => void): void {
  for (const [key, property] of getPropertyDescriptors(scope)) {
    const { get, set } = property as { get?: () => unknown; set?: (value: unknown) => void };
    if (get === undefined || set === undefined) continue;
    const setWithCleanup = (value: unknown): void => {
      const previous = get.call(scope);
      const descriptor = getOwnPropertyDescriptor(scope, key)!;
      addCleanup(() => {
        set.call(scope, previous);
        defineProperty(scope, key, descriptor);
      });
      set.call(scope, value);
    };
    defineProperty(scope, key, { ...property, set: setWithCleanup });
  }
}

interface ProcessRestorer {
  (): void;
  /** Returns a restorer that also preserves the environment variables changed since `previousEnv`. */
  persistEnvChanges(previousEnv: NodeJS.ProcessEnv): ProcessRestorer;
}

function captureProcess(process: NodeJS.Process): ProcessRestorer {
  const env = { ...process.env };
  const argv = [...process.argv];
  const cwd = process.cwd();
  const emitter: NodeJS.EventEmitter = process;
  const listeners = new Map(emitter.eventNames().map((event) => [event, emitter.rawListeners(event) as any[]]));
  const restore = (): void => {
    for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
    for (const name in env) if (process.env[name] !== env[name]) process.env[name] = env[name];
    process.argv.splice(0, Infinity, ...argv);
    process.exitCode = undefined;
    process.chdir(cwd);
    for (const event of new Set([...emitter.eventNames(), ...listeners.keys()])) {
      const [current, expected] = [emitter.rawListeners(event) as any[], listeners.get(event) ?? []];
      for (const listener of current) if (!expected.includes(listener)) emitter.off(event, listener);
      for (const listener of expected) if (!current.includes(listener)) emitter.on(event, listener);
    }
  };
  const persistEnvChanges = (previousEnv: NodeJS.ProcessEnv): ProcessRestorer => {
    for (const [name, value] of Object.entries(process.env)) if (previousEnv[name] !== value) env[name] = value;
    return restorer;
  };
  const restorer: ProcessRestorer = Object.assign(restore, { persistEnvChanges });
  return restorer;
}
