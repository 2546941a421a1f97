import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { splitNodeArgs } from "../../../../core/mutation/runners/node-args.ts";
import type { HostMessage, HostContext } from "../../protocol/host.ts";
import { createNativeWorkerGroup, type NodePreloads } from "../native/setup.ts";

export interface MochaSetup extends NodePreloads {
  /** The options as resolved by Mocha's CLI. */
  readonly options: any;
  readonly files: ReadonlyArray<string>;
}

/**
 * Returns a function that loads a file under `lib` of the project's Mocha. Mocha 12 renamed its CommonJS files to
 * `.cjs`.
 */
export function createMochaLoader(packageDir: string): (file: string) => any {
  const require = createRequire(path.join(packageDir, "package.json"));
  return (file) => require(`./lib/${file}.${existsSync(path.join(packageDir, "lib", `${file}.cjs`)) ? "cjs" : "js"}`);
}

/** Runs Mocha's CLI to resolve its configuration and spec files, and stops it before it loads any project code. */
export async function openMochaHost(
  context: HostContext,
  send: (message: HostMessage) => void,
): Promise<() => Promise<void>> {
  const load = createMochaLoader(context.packageDir);
  Object.assign(load("cli/run-helpers"), { handleRequires: async () => ({}), validateLegacyPlugin: () => {} });
  const resolvedOptions = new Promise<any>((resolve) => (load("cli/run").handler = resolve));
  const { main } = load("cli/cli");
  await context.ready;

  const { isNodeFlag, unparseNodeFlags } = load("cli/node-flags");
  const loadedOptions = load("cli/options").loadOptions([...context.args]);
  const pickOptions = (forNode: boolean): object =>
    Object.fromEntries(Object.entries(loadedOptions).filter(([name]) => isNodeFlag(name) === forNode));
  const nodeArgs =
    loadedOptions["node-option"]?.map((option: string) => `--${option}`) ?? unparseNodeFlags(pickOptions(true));
  main([], pickOptions(false));
  const options = await resolvedOptions;

  const defaults = { ignore: [], extension: [], file: [], recursive: false, sort: false, spec: [] };
  const collected = load("cli/collect-files")({ ...defaults, ...options });
  if (collected.unmatchedFiles?.length > 0) throw new Error("Mocha cannot find a file passed to --file");
  const specs = (collected.files ?? collected).filter((file: string) => context.only?.includes(file) ?? true);
  const group = createNativeWorkerGroup(splitNodeArgs(nodeArgs).flags, { options, files: specs });
  const files = [{ path: "", groupIndex: 0, spec: null }];
  send({ probe: "suite", suite: { files, groups: [group], serial: false, hasGlobalTeardown: false } });
  return async () => {};
}
