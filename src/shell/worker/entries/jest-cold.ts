import { runJestCold } from "../runners/jest/cold.ts";

export { Reporter } from "../runners/jest/cold.ts";

void runJestCold(JSON.parse(process.argv.pop()!));
