import { aggregate, type Aggregates } from "../../eval/analysis/aggregate.ts";
import type { Run } from "../../eval/model/run.ts";

export interface RunJson extends Run {
  readonly aggregates: Aggregates;
}

/** Returns the output of `probe eval run --json` and `probe eval report --format json`. */
export function toRunJson(run: Run): RunJson {
  return { ...run, aggregates: aggregate(run) };
}
