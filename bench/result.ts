import * as fs from "node:fs";
import type { Position } from "../src/core/text/spans.ts";
import type { Measurement } from "./measure.ts";

export interface ReportedMutant {
  readonly status: string;
  readonly mutatorName: string;
  readonly replacement: string;
  readonly location: { readonly start: Position; readonly end: Position };
}

/** The part of mutation-testing-report-schema that the benchmark reads. */
export interface Report {
  readonly files: Readonly<
    Record<string, { readonly source: string; readonly mutants: ReadonlyArray<ReportedMutant> }>
  >;
}

/** The latest runs of one tool on one project. */
export interface Result {
  readonly node: string;
  readonly runs: ReadonlyArray<Measurement>;
  /** The report of the last run. */
  readonly report: Report;
}

export function saveResult(file: string, runs: ReadonlyArray<Measurement>, reportFile: string): void {
  const { files } = JSON.parse(fs.readFileSync(reportFile, "utf8")) as Report;
  fs.writeFileSync(file, JSON.stringify({ node: process.versions.node, runs, report: { files } } satisfies Result));
}

export function loadResult(file: string): Result | undefined {
  return fs.existsSync(file) ? (JSON.parse(fs.readFileSync(file, "utf8")) as Result) : undefined;
}

export function computeMedianSeconds({ runs }: Result): number {
  const sorted = runs.map(({ seconds }) => seconds).toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function listMutants(report: Report): ReportedMutant[] {
  return Object.values(report.files).flatMap(({ mutants }) => mutants);
}
