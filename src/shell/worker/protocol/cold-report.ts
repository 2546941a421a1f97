import type { ColdRunFailure } from "../../../core/mutation/cold/cold-run.ts";
import type { Runner } from "../../../core/mutation/runners/runner.ts";

/** The JSON that a runner's reporter writes in a cold run. Paths are absolute and messages are not truncated. */
export interface ColdReporterOutput {
  readonly files: ReadonlyArray<string>;
  /** The spec files that were loaded, if `files` is a single empty string (the whole suite). */
  readonly specs?: ReadonlyArray<string>;
  readonly failures: ReadonlyArray<ColdRunFailure>;
  readonly ran: number;
  readonly skipped: number;
  readonly serial: boolean;
}

export interface ColdLaunchRequest {
  /** The path at which the reporter's source will be written. */
  readonly reporterFile: string;
  /** The path at which the reporter writes its `ColdReporterOutput`. */
  readonly reportFile: string;
  /** The test files to run, as absolute paths with forward slashes, or undefined to run all. */
  readonly only: ReadonlyArray<string> | undefined;
  readonly bail: boolean;
}

/** Describes how the cold engine launches one runner. */
export interface ColdRunner {
  /** The file name of the reporter module. */
  readonly reporterName: string;
  /** Returns the `node` arguments that follow `runner.nodeArgs`, and the source code of the reporter. */
  readonly launch: (
    runner: Runner,
    request: ColdLaunchRequest,
  ) => { readonly args: string[]; readonly reporter: string };
}
