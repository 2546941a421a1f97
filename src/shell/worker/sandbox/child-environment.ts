import childProcess from "node:child_process";
import threads from "node:worker_threads";
import { CONFIG_VARIABLE, MARK_VARIABLE } from "../../../core/sandbox/protocol.ts";
import { addPreload } from "../../../core/sandbox/node-options.ts";

/** Makes every child process and thread load `preloadFile` too, even one that is given an environment of its own. */
export function propagateGuard(preloadFile: string): void {
  const variables = { [CONFIG_VARIABLE]: process.env[CONFIG_VARIABLE], [MARK_VARIABLE]: process.env[MARK_VARIABLE] };
  const extendEnvironment = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
    ...env,
    ...variables,
    NODE_OPTIONS: addPreload(env.NODE_OPTIONS, preloadFile),
  });
  const wrap = (holder: any, name: string, transform: (args: any[]) => any[]): void => {
    holder[name] = new Proxy(holder[name], {
      apply: (original, receiver, args) => Reflect.apply(original, receiver, transform(args)),
      construct: (original, args, subclass) => Reflect.construct(original, transform(args), subclass),
    });
  };

  // Every asynchronous function ends here, with the environment as `NAME=value` strings.
  wrap(childProcess.ChildProcess.prototype, "spawn", ([options]) => {
    const pairs: string[] = options.envPairs ?? [];
    const env = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
    return [{ ...options, envPairs: Object.entries(extendEnvironment(env)).map((entry) => entry.join("=")) }];
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    wrap(childProcess, name, (args) => {
      const index = args.findIndex((argument) => argument?.constructor?.name === "Object");
      if (index !== -1)
        return args.with(index, { ...args[index], env: extendEnvironment(args[index].env ?? process.env) });
      return [...args.filter((argument) => argument != null), { env: extendEnvironment(process.env) }];
    });
  }
  wrap(threads, "Worker", ([file, options]) =>
    typeof options?.env === "object" ? [file, { ...options, env: extendEnvironment(options.env) }] : [file, options],
  );
}
