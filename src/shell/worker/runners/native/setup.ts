import { getFlagValues } from "../../../../core/mutation/runners/node-args.ts";
import type { WorkerGroup } from "../../protocol/adapter.ts";

/** The modules from `--require` and `--import`. Each test run loads them again, because they may be project code. */
export interface NodePreloads {
  readonly requires: ReadonlyArray<string>;
  readonly imports: ReadonlyArray<string>;
}

/** Returns the worker group for a program that Node runs with `flags`, in the form that `splitNodeArgs` returns. */
export function createNativeWorkerGroup(flags: ReadonlyArray<string>, setup: object): WorkerGroup {
  const preloads: NodePreloads = { requires: getFlagValues(flags, "require"), imports: getFlagValues(flags, "import") };
  const nodeArgs = flags.filter((flag) => !/^--(require|import|test-concurrency)=/.test(flag));
  return { nodeArgs, env: {}, setup: { ...setup, ...preloads } };
}
