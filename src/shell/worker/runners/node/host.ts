import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import {
  hasSerialFlags,
  isSingleProcess,
  splitNodeArgs,
  getFlagValues,
} from "../../../../core/mutation/runners/node-args.ts";
import { listAncestors } from "../../../platform/paths.ts";
import type { HostMessage, HostContext } from "../../protocol/host.ts";
import { createBuiltinFactory } from "../native/internals.ts";
import { createNativeWorkerGroup } from "../native/setup.ts";

export interface NodeTestFileSpec {
  readonly file: string;
  /** True if the file's extension or its package's `type` makes it an ES module. */
  readonly isEsm: boolean;
}

/** Lists the test files with the internal function that `node --test` uses. */
export async function openNodeHost(
  context: HostContext,
  send: (message: HostMessage) => void,
): Promise<() => Promise<void>> {
  const { flags, files: patterns } = splitNodeArgs(context.args);
  if (isSingleProcess(flags) || getFlagValues(flags, "test-global-setup|test-shard").length > 0) {
    throw new Error("warm workers do not support --test-global-setup, --test-shard or --test-isolation=none");
  }
  const listTestFiles = createBuiltinFactory("internal/test_runner/runner", "module.exports = createTestFileList;")();
  await context.ready;
  process.argv.splice(1, Infinity, ...patterns);
  const names: string[] = listTestFiles(patterns.length > 0 ? patterns : undefined, process.cwd());
  const files = names
    .map((name) => path.resolve(name))
    .map((file) => ({ path: file, groupIndex: 0, spec: { file, isEsm: isEsmFile(file) } satisfies NodeTestFileSpec }));
  const groups = [createNativeWorkerGroup(flags, {})];
  send({ probe: "suite", suite: { files, groups, serial: hasSerialFlags(flags), hasGlobalTeardown: false } });
  return async () => {};
}

function isEsmFile(file: string): boolean {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  const manifest = listAncestors(path.dirname(file))
    .map((directory) => path.join(directory, "package.json"))
    .find(existsSync);
  return manifest !== undefined && JSON.parse(new TextDecoder().decode(readFileSync(manifest))).type === "module";
}
