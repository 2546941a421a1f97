// `probe-kit/core`: functions over plain data. Every export is public API, documented in docs/library.md.
export { expandMatrix, planMutants, planUpgrade, type Result } from "./api/planning.ts";
export { manifestSchema, runSchema, type Schema, suiteSchema } from "./api/schemas.ts";
export { aggregate, type Aggregates } from "./eval/analysis/aggregate.ts";
export { compareRuns, type Comparison } from "./eval/analysis/compare.ts";
export type { Run } from "./eval/model/run.ts";
export type { Suite } from "./eval/model/suite.ts";
export type { Cell, Trial } from "./eval/model/trial.ts";
export type { HarnessUpgradePlan as Plan, UpgradeInput } from "./harness/upgrade/types.ts";
export { type UpgradeDecision as Decision, decideRegionFile } from "./harness/upgrade/decision-tables.ts";
export type { HarnessEntry as Entry, HarnessManifest as Manifest } from "./harness/model/template.ts";
export type { Mutant } from "./mutation/model/mutant.ts";
export type { ParsedSource } from "./mutation/planning/plan.ts";
