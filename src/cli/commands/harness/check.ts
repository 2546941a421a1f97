import * as Effect from "effect/Effect";
import type { checkFlags } from "../../../core/options/harness-flags.ts";
import { formatCheckResult } from "../../../core/report/harness/check.ts";
import { createErrorJson } from "../../../core/report/shared/error-details.ts";
import { checkHarness } from "../../../shell/api/check.ts";
import type { CliHandler } from "../../arguments/define-command.ts";
import { type CliResult, createErrorResult } from "../../output/result.ts";

/** For a corrupt lock, the JSON output has both `status: "corrupt"` and `error`. */
export const handleHarnessCheck: CliHandler<typeof checkFlags> = ({ flags }) =>
  checkHarness(flags).pipe(
    Effect.map((result): CliResult => ({
      exitCode: result.status === "intact" ? 0 : 1,
      toText: (style) => formatCheckResult(result, style),
      toJson: () => result,
    })),
    Effect.catchIf(
      ({ code }) => code === "corrupt-lock",
      (error) =>
        Effect.succeed({
          ...createErrorResult(error),
          toJson: () => ({ status: "corrupt", ...createErrorJson(error) }),
        }),
    ),
  );
