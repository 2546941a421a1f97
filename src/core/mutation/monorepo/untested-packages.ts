import { ProbeError } from "../../errors/probe-error.ts";
import type { TestedMutant, Notice } from "../model/result.ts";
import { containsTests } from "../../project/source-files.ts";

/** A package whose tests could affect a verdict but were not run. */
export interface UntestedPackage {
  readonly directory: string;
  /** `no-runner` if the package has tests but no supported runner. */
  readonly reason: "no-runner" | "no-tests";
}

/** Returns the name that messages use for the package in `directory`. */
export function formatPackageName(directory: string): string {
  return /^[./]*$/.test(directory) ? "the root package" : directory;
}

/** Returns a function that inserts the package's name into an error's message. */
export function addPackageToError(directory: string): (error: ProbeError) => ProbeError {
  return ({ code, message, next }) =>
    new ProbeError({
      code,
      next,
      message: message.replace(/: |$/, (colon) => ` in ${formatPackageName(directory)}${colon}`),
    });
}

/** Returns why a package with no supported runner is untested. `files` are relative to the package's directory. */
export function getUntestedReason(files: ReadonlyArray<string>): UntestedPackage["reason"] {
  return containsTests(files) ? "no-runner" : "no-tests";
}

export function createUntestedNotice({ directory, reason }: UntestedPackage): Notice {
  const message =
    reason === "no-tests"
      ? `Found no tests in ${formatPackageName(directory)}.`
      : `Did not run the tests of ${formatPackageName(directory)}: its test script starts no runner that probe supports. They may catch more mutants: set "command" in its probe.config.json.`;
  return { kind: "skipped-tests", message };
}

/** Changes `NoCoverage` to `Ignored` if the tests of the mutant's package, `owner`, were not run: they may cover it. */
export function ignoreIfPackageUntested(mutant: TestedMutant, owner: UntestedPackage | undefined): TestedMutant {
  if (mutant.status !== "NoCoverage" || owner?.reason !== "no-runner") return mutant;
  return { ...mutant, status: "Ignored", reason: `The tests of ${formatPackageName(owner.directory)} were not run` };
}

/** Creates the error for a run in which no package could be tested. */
export function createNothingTestedError(untested: ReadonlyArray<UntestedPackage>): ProbeError {
  const formatNames = (packages: ReadonlyArray<UntestedPackage>): string =>
    packages.map(({ directory }) => formatPackageName(directory)).join(", ");
  const withoutRunner = untested.filter(({ reason }) => reason === "no-runner");
  return withoutRunner.length > 0
    ? new ProbeError({
        code: "no-runner",
        message: `Cannot find a test runner: no test script in ${formatNames(withoutRunner)} starts one that probe supports`,
        next: "Pass the command that runs the tests, as in --command 'npm test'.",
      })
    : new ProbeError({
        code: "no-tests",
        message: `Cannot test mutants: found no tests in ${formatNames(untested)}, and no other package depends on the targets`,
        next: "Add a test, or declare the dependency in the package whose tests use this code.",
      });
}
