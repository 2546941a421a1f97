import { killMarkedProcesses } from "../../platform/process-table.ts";

killMarkedProcesses(process.argv[2]!);
