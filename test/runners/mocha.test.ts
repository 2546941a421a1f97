import { describeVerdictScenarios } from "../support/describe-verdict-scenarios.ts";
import { mochaSetups } from "../support/setups/native.ts";

mochaSetups.forEach(describeVerdictScenarios);
