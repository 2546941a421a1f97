import { describeVerdictScenarios } from "../support/describe-verdict-scenarios.ts";
import { nodeSetups } from "../support/setups/native.ts";

nodeSetups.forEach(describeVerdictScenarios);
