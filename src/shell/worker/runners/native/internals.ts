import { createRequire } from "node:module";

/** Loads a Node core module, including `internal/*`. The process must have been started with `--expose-internals`. */
export const requireInternal: (id: string) => any = createRequire(process.execPath);

/** Loads the module that exposes Node's C++ bindings, suppressing the warning that it emits on first load. */
function loadBindingModule(): any {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return requireInternal("internal/test/binding");
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function getInternalBinding(name: string): any {
  return loadBindingModule().internalBinding(name);
}

/**
 * Compiles the Node core module `id` with `epilogue` appended. Each call of the returned function evaluates a new
 * instance, whose `require` returns the entries of `moduleOverrides` in place of the real modules.
 */
export function createBuiltinFactory(id: string, epilogue = ""): (moduleOverrides?: Record<string, unknown>) => any {
  const { internalBinding, primordials } = loadBindingModule();
  const parameters = ["exports", "require", "module", "process", "internalBinding", "primordials"];
  const source = `${getInternalBinding("builtins").natives[id]}\n${epilogue}`;
  const evaluate = requireInternal("vm").compileFunction(source, parameters, { filename: `node:${id}` });
  return (moduleOverrides = {}) => {
    const module = { exports: {} };
    const load = (name: string): unknown => moduleOverrides[name] ?? requireInternal(name);
    evaluate(module.exports, load, module, process, internalBinding, primordials);
    return module.exports;
  };
}
