// Measures probe and its peers side by side. Run it through `npm run bench`; docs/benchmarks.md has the method.
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { type CorpusProject, readCorpus } from "./corpus.ts";
import { cleanCheckout, installProject } from "./install.ts";
import { measureTool, type Measurement } from "./measure.ts";
import { loadResult, saveResult } from "./result.ts";
import { type Comparison, formatSummary } from "./summary.ts";
import { type Tool, toolNames, tools } from "./tools.ts";

const USAGE = "Usage: npm run bench -- [--project NAME]... [--tool NAME]... [--runs N] [--dir DIR]";

try {
  await main();
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      project: { type: "string", multiple: true },
      tool: { type: "string", multiple: true, default: toolNames },
      runs: { type: "string", default: "1" },
      dir: { type: "string", default: path.join(os.tmpdir(), "probe-kit-bench") },
    },
  });
  if (!/^\d+$/.test(values.runs)) throw new Error(`Cannot use --runs ${values.runs}: expected a non-negative integer.`);
  const dir = path.resolve(process.env.INIT_CWD ?? ".", values.dir);
  const corpus = readCorpus("bench/corpus");
  const projects = values.project?.map((name) => findByName(name, corpus, (project) => project.name)) ?? corpus;
  const selectedTools = values.tool.map((name) => findByName(name, toolNames, String));

  for (const project of projects) {
    for (const tool of selectedTools) {
      await runBenchmark(dir, project, tool, Number(values.runs)).catch((error: Error) => {
        console.error(`Cannot measure ${tool} on ${project.name}: ${error.message}`);
        process.exitCode = 2;
      });
    }
  }
  console.log(`${os.availableParallelism()} cores, ${os.cpus()[0]?.model ?? os.arch()}\n`);
  console.log(formatSummary(projects.map((project) => loadComparison(dir, project))));
}

function findByName<A>(name: string, choices: ReadonlyArray<A>, getName: (choice: A) => string): A {
  const chosen = choices.find((choice) => getName(choice) === name);
  if (chosen === undefined) throw new Error(`Cannot find ${name}: choose from ${choices.map(getName).join(", ")}.`);
  return chosen;
}

async function runBenchmark(dir: string, project: CorpusProject, tool: Tool, runCount: number): Promise<void> {
  const setup = tools[tool](project);
  if (typeof setup === "string") return;
  const directory = path.join(dir, project.name, tool);
  installProject(directory, project, setup);
  const runs: Measurement[] = [];
  while (runs.length < runCount) {
    console.error(`Running ${tool} on ${project.name}, ${runs.length + 1} of ${runCount}`);
    cleanCheckout(directory);
    runs.push(await measureTool(directory, setup, `${directory}.log`));
    saveResult(`${directory}.json`, runs, path.join(directory, setup.report));
  }
}

function loadComparison(dir: string, project: CorpusProject): Comparison {
  const results = toolNames.map((tool) => {
    const setup = tools[tool](project);
    const file = path.join(dir, project.name, `${tool}.json`);
    return [tool, typeof setup === "string" ? setup : (loadResult(file) ?? "not run")];
  });
  return {
    project: project.name,
    group: project.group,
    results: Object.fromEntries(results) as Comparison["results"],
  };
}
