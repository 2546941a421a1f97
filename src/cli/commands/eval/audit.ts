import * as Effect from "effect/Effect";
import { getAuditExitCode } from "../../../core/eval/audit/audit.ts";
import type { evalAuditFlags } from "../../../core/options/eval-flags.ts";
import { toAuditJson, formatAuditText } from "../../../core/report/eval/audit.ts";
import { audit } from "../../../shell/api/audit.ts";
import type { CliHandler } from "../../arguments/define-command.ts";

export const handleEvalAudit: CliHandler<typeof evalAuditFlags> = ({ operands: [suiteFile], flags }) =>
  Effect.map(audit(suiteFile!, flags), (result) => ({
    exitCode: getAuditExitCode(result),
    toText: (style) => formatAuditText(result, style),
    toJson: () => toAuditJson(result),
  }));
