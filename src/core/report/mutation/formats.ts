import * as Result from "effect/Result";
import type { ProbeError } from "../../errors/probe-error.ts";
import { renderMutationJunit } from "./junit.ts";
import { renderMutationMarkdown } from "./markdown.ts";
import type { MutationReportContext } from "./report-context.ts";
import { renderMutationSarif } from "./sarif.ts";
import { createUnknownFormatError } from "../shared/unknown-format.ts";

const FORMATS = ["markdown", "sarif", "junit", "github"] as const;

/** A value of `--format`. */
export type MutationReportFormat = (typeof FORMATS)[number];

/** `github` is absent, because it is printed to stdout. */
const FILE_FORMATS = [
  { format: "markdown", name: "mutation.md", render: renderMutationMarkdown },
  { format: "sarif", name: "mutation.sarif", render: renderMutationSarif },
  { format: "junit", name: "mutation.xml", render: renderMutationJunit },
] as const;

/** Validates the format `names` and removes duplicates. */
export function parseReportFormats(names: ReadonlyArray<string>): Result.Result<MutationReportFormat[], ProbeError> {
  const unknownName = names.find((name) => !FORMATS.some((format) => format === name));
  if (unknownName === undefined) return Result.succeed(FORMATS.filter((format) => names.includes(format)));
  return Result.fail(
    createUnknownFormatError(unknownName, FORMATS, "mutation.json and mutation.html are always written."),
  );
}

/** Renders the report file of each of `formats` that has one. */
export function renderReportFiles(
  run: MutationReportContext,
  formats: ReadonlyArray<MutationReportFormat>,
): Array<{ name: string; text: string }> {
  return FILE_FORMATS.filter(({ format }) => formats.includes(format)).map(({ name, render }) => ({
    name,
    text: render(run),
  }));
}
