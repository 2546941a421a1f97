import { isTestFile } from "../../project/source-files.ts";
import { findRunnerInvocations, parseScriptSteps } from "../runners/parse-script.ts";

type Scripts = Readonly<Record<string, string>>;

const WORKSPACE_COMMAND = /\b(turbo|lerna|nx|workspaces?)\b|\b(npm|pnpm)\b.*\s(-r|-ws|--recursive|--filter)\b/;

/** Returns true if the command `line` runs a script in the packages of a monorepo. */
export function isWorkspaceCommand(line: string): boolean {
  return WORKSPACE_COMMAND.test(line);
}

/** Returns the runner that the root's test script starts, if its only other test steps run in workspace packages. */
export function findRootRunner(scripts: Scripts): string | undefined {
  const rootSteps = parseScriptSteps(scripts, "test").filter(
    ({ role, line, invocation }) => invocation !== undefined || (role === "tests" && !isWorkspaceCommand(line)),
  );
  return rootSteps.length === 1 ? rootSteps[0]!.invocation?.name : undefined;
}

/** Returns true if the root may have a suite: its test script starts a runner, or no package has a test script. */
export function hasRootSuite(rootScripts: Scripts, packageScripts: ReadonlyArray<Scripts>): boolean {
  return (
    findRunnerInvocations(rootScripts, "test").length > 0 ||
    packageScripts.every((scripts) => scripts.test === undefined)
  );
}

/** Returns true if `executedFiles` contains at least one of a package's `files`, and every test file among them. */
export function isPackageCovered(executedFiles: ReadonlySet<string>, files: ReadonlyArray<string>): boolean {
  const remainingFiles = files.filter((file) => !executedFiles.has(file));
  return remainingFiles.length < files.length && !remainingFiles.some(isTestFile);
}
