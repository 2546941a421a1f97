import * as Effect from "effect/Effect";
import { formatLockResult } from "../../../core/report/harness/check.ts";
import { lockGlobs } from "../../../shell/harness/lock-globs.ts";
import type { CliHandler } from "../../arguments/define-command.ts";

export const handleHarnessLock: CliHandler = ({ operands }) =>
  Effect.map(lockGlobs(process.cwd(), operands), (result) => ({
    exitCode: 0,
    toText: (style) => formatLockResult(result, style),
    toJson: () => result,
  }));
