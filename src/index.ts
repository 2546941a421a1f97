// `probe-kit`: the jobs as Effects. Every export is public API, documented in docs/library.md.
export { ProbeError, type ProbeErrorCode } from "./core/errors/probe-error.ts";
export { audit, type AuditOptions } from "./shell/api/audit.ts";
export { checkHarness, type CheckOptions } from "./shell/api/check.ts";
export { evaluate, type EvaluateOptions } from "./shell/api/evaluate.ts";
export { events, type JobEvent } from "./shell/api/events.ts";
export { invariants, type InvariantsOptions } from "./shell/api/invariants.ts";
export { mutate, type Mutated, type MutateOptions } from "./shell/api/mutate.ts";
export { parse } from "./shell/api/parse.ts";
export { stampHarness, type StampOptions, upgradeHarness, type UpgradeOptions } from "./shell/api/template.ts";
export { Git, type GitCommand } from "./shell/platform/git.ts";
export { ProcessRunner } from "./shell/platform/process-runner.ts";
export { Notices, Progress, type ProgressEvent } from "./shell/platform/progress.ts";
