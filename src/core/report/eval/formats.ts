import * as Result from "effect/Result";
import type { ProbeError } from "../../errors/probe-error.ts";
import { createUnknownFormatError } from "../shared/unknown-format.ts";

const FORMATS = ["text", "json", "markdown", "junit", "html", "swe-bench"] as const;

/** A value of `probe eval report --format`. */
export type EvalReportFormat = (typeof FORMATS)[number];

export function parseEvalReportFormat(name: string): Result.Result<EvalReportFormat, ProbeError> {
  const format = FORMATS.find((known) => known === name);
  if (format !== undefined) return Result.succeed(format);
  return Result.fail(createUnknownFormatError(name, FORMATS));
}
