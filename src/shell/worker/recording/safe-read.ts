import { types } from "node:util";

// oxlint-disable typescript/unbound-method

// Reads without side effects. Each function throws `UNSAFE_READ_ERROR` where the ordinary read would run user code.

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
const { isMap, isProxy, isSet, isTypedArray } = types;
const toStringTag = Symbol.toStringTag;
const UNSAFE_READ_ERROR = new Error("Cannot read the value: the read would run user code");
const PURE_GETTERS = new Set<unknown>(
  [Map.prototype, Set.prototype].map((prototype) => getOwnPropertyDescriptor(prototype, "size")?.get),
);

export function readMember(object: any, key: PropertyKey): unknown {
  for (let owner = object; owner !== null; owner = getPrototypeOf(owner)) {
    if (isProxy(owner)) throw UNSAFE_READ_ERROR;
    const descriptor = getOwnPropertyDescriptor(owner, key);
    if (descriptor === undefined) continue;
    if (descriptor.get === undefined || PURE_GETTERS.has(descriptor.get) || (key === "length" && isTypedArray(object)))
      break;
    // The exports of a module namespace are getters that only return a variable.
    if (getOwnPropertyDescriptor(owner, toStringTag)?.value === "Module") break;
    throw UNSAFE_READ_ERROR;
  }
  return object[key];
}

export function readOptionalMember(object: unknown, key: PropertyKey): unknown {
  return object === undefined || object === null ? undefined : readMember(object, key);
}

export function requirePrimitive(value: unknown): unknown {
  if ((typeof value === "object" && value !== null) || typeof value === "function") throw UNSAFE_READ_ERROR;
  return value;
}

const { apply } = Reflect;
const { isArray } = Array;
const { stringify } = JSON;
const functionToString = Function.prototype.toString;
const builtInNames = new WeakMap<object, string | undefined>();

/** Returns the name of `method` if it is a native function of any realm, and otherwise undefined. */
export function getBuiltInName(method: any): string | undefined {
  if (typeof method !== "function" || isProxy(method)) return undefined;
  if (!builtInNames.has(method))
    builtInNames.set(
      method,
      /^function (\w+)\(\) \{ \[native code\] \}$/.exec(apply(functionToString, method, []))?.[1],
    );
  return builtInNames.get(method);
}

/** Calls `receiver[name]`, one of `PURE_METHODS`, provided that it is the native method and coerces no object. */
export function callPureMethod(name: string, receiver: any, ...args: unknown[]): unknown {
  const method: any = readMember(receiver, name);
  if (getBuiltInName(method) !== name) throw UNSAFE_READ_ERROR;
  if (name === "hasOwn") {
    if (isProxy(args[0])) throw UNSAFE_READ_ERROR;
    requirePrimitive(args[1]);
  } else if (name === "has") {
    if (!isMap(receiver) && !isSet(receiver)) throw UNSAFE_READ_ERROR;
  } else if (name !== "isArray") {
    // Arrays share method names with strings, but their methods read elements and allocate objects.
    if (typeof receiver !== "string" && name in String.prototype) throw UNSAFE_READ_ERROR;
    args.forEach(requirePrimitive);
  }
  return apply(method, receiver, args);
}

const MAX_STRING_LENGTH = 500;

/** Formats `value` for a report. Returns an empty string for a value that `tryRead` could not read. */
export function formatValue(value: unknown): string {
  if (value === UNSAFE_READ_ERROR) return "";
  if (typeof value === "string")
    return value.length > MAX_STRING_LENGTH ? `a string of length ${value.length}` : stringify(value);
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value as number);
  return !isProxy(value) && isArray(value) ? `an array of length ${value.length}` : "an object";
}

/** Returns the result of `read` or, if it throws, a sentinel that `formatValue` recognizes. */
export function tryRead(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return UNSAFE_READ_ERROR;
  }
}
