import * as Schema from "effect/Schema";
import {
  AGENT_NAMES,
  COMPARISON_OPERATORS,
  MAX_TRIALS,
  type Suite,
  type EvalTask,
  type WorkspaceSource,
} from "../model/suite.ts";
import {
  Dollars,
  EXPECTED_ANNOTATION,
  Identifier,
  createPatternSchema,
  createEnumSchema,
  optionalKey,
  requiredKey,
  NonBlankString,
  createIntegerSchema,
  withJsonSchema,
} from "./values.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const MAX_TIMEOUT_MS = 86_400_000;

const StringList = Schema.Array(NonBlankString);
const GitArgument = createPatternSchema(/^[^\s-]/u, 'text that does not start with "-"');
const VariableName = createPatternSchema(/^[A-Za-z_]\w*$/u, "the name of a variable, without its value");
const HomePath = createPatternSchema(
  /^(?![/\\~]|[A-Za-z]:)(?!(?:.*[/\\])?\.\.(?:[/\\]|$))./u,
  'a path inside the home directory and relative to it, such as ".codex/auth.json"',
);

const WorkspacePath = createPatternSchema(
  /^(?![/!]|[A-Za-z]:)(?!(?:.*\/)?\.\.(?:\/|$))\S/u,
  'a path or glob inside the workspace and relative to it, with no leading "!", such as "test/**"',
);

const AssertionList = Schema.Array(
  Schema.Struct({
    metric: requiredKey(NonBlankString, "The name of a metric"),
    op: requiredKey(createEnumSchema(COMPARISON_OPERATORS), "The comparison operator"),
    value: requiredKey(
      Schema.Union([Schema.Finite, Schema.Boolean]).annotate({ [EXPECTED_ANNOTATION]: "a number, true or false" }),
      "The value to compare the metric with",
    ),
  }),
);

const PricesEntry = Schema.Struct({
  input: requiredKey(Dollars, "The price of input tokens"),
  output: requiredKey(Dollars, "The price of output tokens"),
  cachedInput: optionalKey(Dollars, "The price of input tokens read from a cache"),
});

const TargetEntry = withJsonSchema(
  Schema.Struct({
    id: requiredKey(Identifier, "The target's name"),
    agent: optionalKey(createEnumSchema(AGENT_NAMES), "A coding agent on the PATH"),
    command: optionalKey(NonBlankString, "A shell command that runs in the workspace with the prompt on stdin"),
    model: optionalKey(NonBlankString, "The agent's model, or a command's PROBE_MODEL"),
    args: optionalKey(
      Schema.Array(Schema.String.annotate({ [EXPECTED_ANNOTATION]: "text" })),
      "Additional arguments for the agent",
    ),
    env: optionalKey(Schema.Array(VariableName), "Names of your environment variables to forward to the target"),
    home: optionalKey(Schema.Array(HomePath), "Files to copy from your home directory to the trial's"),
    files: optionalKey(NonBlankString, "A directory that is copied over the workspace before the target starts"),
    prices: optionalKey(PricesEntry, "US dollars per million tokens, used if no cost is reported"),
  }),
  { allOf: [{ oneOf: [{ required: ["agent"] }, { required: ["command"] }] }], dependentRequired: { args: ["agent"] } },
);

const MatrixEntry = withJsonSchema(
  Schema.Struct({
    targets: requiredKey(
      withJsonSchema(Schema.Array(TargetEntry), { minItems: 1 }),
      "The agents or commands to evaluate on each task",
    ),
    repeats: optionalKey(
      createIntegerSchema(1, MAX_TRIALS),
      "The number of trials for each target and task (default: 1)",
    ),
    maxCostUsd: optionalKey(Dollars, "The budget of the whole run, in US dollars"),
    maxTrialCostUsd: optionalKey(
      Schema.Finite.check(Schema.isGreaterThan(0, { [EXPECTED_ANNOTATION]: "a number above 0" })),
      "Reserved before each trial. Also its cost limit, if the target reports cost while it runs",
    ),
  }),
  { dependentRequired: { maxCostUsd: ["maxTrialCostUsd"] } },
);

const WorkspaceEntry = withJsonSchema(
  Schema.Struct({
    kind: optionalKey(createEnumSchema(["temp-copy", "git", "local"]), "The source of the files (default: temp-copy)"),
    path: optionalKey(NonBlankString, "The directory to copy, for temp-copy and local"),
    url: optionalKey(GitArgument, "The repository, for git"),
    commit: optionalKey(GitArgument, "The commit, for git"),
    excludes: optionalKey(StringList, "Paths and globs to exclude from the copy"),
    setup: optionalKey(StringList, "Shell commands that run before the target, with your own environment"),
  }),
  {
    allOf: [
      {
        oneOf: [
          { required: ["kind", "url", "commit"], properties: { kind: { const: "git" }, path: false } },
          { required: ["path"], properties: { kind: { not: { const: "git" } }, url: false, commit: false } },
        ],
      },
    ],
  },
);

const MutationEntry = Schema.Struct({
  targets: requiredKey(
    withJsonSchema(StringList, { minItems: 1 }),
    "The sources to mutate, as probe mutate takes them",
  ),
  minScore: requiredKey(
    Schema.Finite.check(
      Schema.isBetween({ minimum: 0, maximum: 100 }, { [EXPECTED_ANNOTATION]: "a number from 0 to 100" }),
    ),
    "The percentage of mutants that the tests must catch",
  ),
});

const VerifyEntry = Schema.Struct({
  protect: optionalKey(Schema.Array(WorkspacePath), "Files, directories and globs in which any change is tampering"),
  hidden: optionalKey(NonBlankString, "A directory that is copied over the workspace after the target exits"),
  measure: optionalKey(StringList, "Graders: shell commands that must succeed, and may print metrics"),
  commands: optionalKey(StringList, "Shell commands that must succeed"),
  forbidPaths: optionalKey(StringList, "Globs of files that the target must not change"),
  mutation: optionalKey(MutationEntry, "Grades the target's tests by their mutation score"),
  assertions: optionalKey(AssertionList, "Conditions that the trial's metrics must satisfy"),
});

const TaskEntry = Schema.Struct({
  id: requiredKey(Identifier, "The task's name"),
  tags: optionalKey(Schema.Array(createPatternSchema(/^[^,]+$/u, "text with no comma")), "Names for --tag"),
  prompt: requiredKey(NonBlankString, "The instructions for the target"),
  timeoutMs: optionalKey(
    createIntegerSchema(1, MAX_TIMEOUT_MS),
    `The timeout of the target, and of each grader and command (default: ${DEFAULT_TIMEOUT_MS})`,
  ),
  workspace: requiredKey(WorkspaceEntry, "The files that each trial starts from"),
  solution: optionalKey(NonBlankString, "A directory of files that solve the task, hidden from every trial"),
  verify: optionalKey(VerifyEntry, "How a trial is graded"),
});

/** The schema of a suite file, before defaults are applied. `eval.schema.json` is generated from it. */
export const SuiteFileSchema = withJsonSchema(
  Schema.Struct({
    $schema: optionalKey(NonBlankString, "The path of this JSON Schema, for editors"),
    id: requiredKey(Identifier, "The suite's name"),
    matrix: requiredKey(MatrixEntry, "The targets, the repeats and the budget"),
    tasks: requiredKey(withJsonSchema(Schema.Array(TaskEntry), { minItems: 1 }), "The tasks that each target attempts"),
    thresholds: optionalKey(AssertionList, "Conditions that probe eval gate checks for each target"),
  }),
  { title: "A suite for probe eval" },
);

/** Fills in every default. The input must also have passed `findRuleViolations`. */
export function applySuiteDefaults({ id, matrix, tasks, thresholds = [] }: typeof SuiteFileSchema.Type): Suite {
  const targets = matrix.targets.map((target) => ({ args: [], env: [], home: [], ...target }));
  return { id, matrix: { repeats: 1, ...matrix, targets }, tasks: tasks.map(applyTaskDefaults), thresholds };
}

function applyTaskDefaults(task: typeof TaskEntry.Type): EvalTask {
  return {
    tags: [],
    timeoutMs: DEFAULT_TIMEOUT_MS,
    ...task,
    workspace: applyWorkspaceDefaults(task.workspace),
    verify: { protect: [], measure: [], commands: [], forbidPaths: [], assertions: [], ...task.verify },
  };
}

function applyWorkspaceDefaults(workspace: typeof WorkspaceEntry.Type): WorkspaceSource {
  const { kind = "temp-copy", path, url, commit, excludes = [], setup = [] } = workspace;
  return kind === "git"
    ? { kind, url: url!, commit: commit!, excludes, setup }
    : { kind, path: path!, excludes, setup };
}
