import { createRequire } from "node:module";

const FETCH_GLOBAL_NAME = /^(FormData|Headers|Request|Response|MessageEvent|CloseEvent|WebSocket|EventSource)$/;

/**
 * Defers loading the `fetch` classes until first use. Node loads them as soon as their property descriptors are read,
 * which takes as long as starting Node, and the worker reads the descriptors of all globals.
 */
export function installLazyFetchGlobals(): void {
  const requireInternal = createRequire(process.execPath);
  for (const name of Object.getOwnPropertyNames(globalThis).filter((globalName) =>
    FETCH_GLOBAL_NAME.test(globalName),
  )) {
    const defineValue = (value: unknown): unknown => {
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
      return value;
    };
    const get = (): unknown => defineValue(requireInternal("internal/deps/undici/undici")[name]);
    Reflect.deleteProperty(globalThis, name);
    Object.defineProperty(globalThis, name, { get, set: defineValue, configurable: true });
  }
}
