import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";
import * as Result from "effect/Result";
import * as FastCheck from "fast-check";
import type { Node } from "oxc-parser";
import type { PlannedMutant } from "../src/core/mutation/model/planned-mutant.ts";
import { instrumentSource } from "../src/core/mutation/instrument/instrument.ts";
import { applyMutant } from "../src/core/mutation/model/mutant.ts";
import type { Position } from "../src/core/text/spans.ts";
import { selectOperators } from "../src/core/mutation/operators/sets.ts";
import { type PlannedSource, planSource } from "../src/core/mutation/planning/plan.ts";
import { isScript } from "../src/core/project/source-files.ts";
import { walkTree } from "../src/core/mutation/ast/traversal.ts";
import { computeSha256 } from "../src/shell/platform/hash.ts";
import { parseSource, findSyntaxError } from "../src/shell/mutation/sources/parse.ts";
import { serializeTree } from "../test/core/mutation/planning-helpers.ts";

const { values, positionals: directories } = parseArgs({
  allowPositionals: true,
  options: {
    /** How much text to reparse for a sample of each file's mutants, as a multiple of the file's length. */
    effort: { type: "string", default: "2" },
    seed: { type: "string", default: "1" },
  },
});
const operators = Result.getOrThrow(selectOperators(["all"]));
const totals = { files: 0, characters: 0, rejected: 0, mutants: 0, reparsed: 0, errors: 0 };
const costs: Array<{ file: string; ms: number; length: number; growth: number }> = [];
const seenDigests = new Set<string>();

for (const directory of directories.length > 0 ? directories : ["node_modules"]) {
  for (const file of listScripts(directory)) {
    const text = fs.readFileSync(file, "utf8");
    if (seenDigests.size === seenDigests.add(computeSha256(text)).size) continue;
    try {
      await checkSource(file, text);
    } catch (error) {
      reportError(file, String((error as Error).stack));
    }
  }
  console.log(`up to ${directory}: ${JSON.stringify(totals)}`);
}
for (const { file, ms, length, growth } of costs.toSorted((a, b) => b.ms / b.length - a.ms / a.length).slice(0, 10)) {
  console.log(`slow: ${file}: ${ms.toFixed(0)} ms for ${length} characters, which grew ${growth.toFixed(1)}x`);
}
if (totals.errors > 0 || totals.files === 0) process.exitCode = 1;

function listScripts(directory: string): string[] {
  return fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(directory, entry.name);
    return entry.isDirectory() ? listScripts(file) : entry.isFile() && isScript(file) ? [file] : [];
  });
}

function reportError(position: string, message: string): void {
  totals.errors++;
  console.log(`error: ${position}: ${message}`);
}

async function checkSource(file: string, text: string): Promise<void> {
  const startUsage = process.cpuUsage();
  const parsed = parseSource(file, text);
  if ("error" in parsed) {
    totals.rejected++;
    return console.log(`rejected: ${file}:${parsed.error.line}: ${parsed.error.message}`);
  }
  const source = planSource({ file, text, ...parsed }, operators);
  const instrumented = instrumentSource(source, 0, "/switch.cjs").text;
  const ms = process.cpuUsage(startUsage).user / 1000;
  if (ms > 300) costs.push({ file, ms, length: text.length, growth: instrumented.length / text.length });
  totals.files++;
  totals.characters += text.length;
  totals.mutants += source.plannedMutants.length;

  const error = findSyntaxError(file, instrumented);
  if (error !== undefined) reportError(`${file}:${error.line}`, `instrumented: ${error.message}`);
  checkLocations(source);
  await checkSplices(source);
}

function checkLocations({ file, text, plannedMutants }: PlannedSource): void {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const getOffset = ({ line, column }: Position): number => lineStarts[line - 1]! + column - 1;
  for (const { id, location, start, end } of plannedMutants.map(({ mutant }) => mutant)) {
    if (getOffset(location.start) !== start || getOffset(location.end) !== end)
      reportError(file, `${id} is not at its location`);
  }
}

/** Splices mutants into the statements around them, and compares the resulting tree with the intended edit. */
async function checkSplices(source: PlannedSource): Promise<void> {
  const { file, text, plannedMutants } = source;
  const enclosingStatements = findEnclosingStatements(source);
  const shuffled = FastCheck.shuffledSubarray([...plannedMutants], { minLength: plannedMutants.length });
  let remainingCharacters = Number(values.effort) * text.length;
  for (const site of (await FastCheck.sample(shuffled, { numRuns: 1, seed: Number(values.seed) }))[0]!) {
    const statements = enclosingStatements.get(site.node)!;
    const [start, end] = [statements[0]!.start, statements.at(-1)!.end];
    if (end - start > remainingCharacters) continue;
    remainingCharacters -= end - start;
    totals.reparsed++;
    const { mutant } = site;
    const moved = { replacement: mutant.replacement, start: mutant.start - start, end: mutant.end - start };
    const after = parseSource(file, applyMutant(text.slice(start, end), moved));
    const position = `${file}:${mutant.location.start.line}:${mutant.location.start.column} ${mutant.operator}`;
    if ("error" in after) reportError(position, `spliced: ${after.error.message}`);
    else if (!matchesEdit(after.program.body, statements, site))
      reportError(position, "spliced: the syntax tree differs from the intended edit");
  }
}

function matchesEdit(after: Node[], before: Node[], site: PlannedMutant): boolean {
  const createBlock = (body: Node[]) => ({ type: "BlockStatement", body }) as Node;
  return site.edit.kind === "other" || serializeTree(createBlock(after)) === serializeTree(createBlock(before), site);
}

/** Maps each mutated node to its enclosing function declaration, or to its top-level statement and its neighbours. */
function findEnclosingStatements({ program, plannedMutants }: PlannedSource): Map<Node, Node[]> {
  const found = new Map<Node, Node[]>(plannedMutants.map(({ node }) => [node, []]));
  let topLevelIndex = -1;
  walkTree(program, (node, ancestors) => {
    if (ancestors.length === 1) topLevelIndex++;
    if (!found.has(node)) return;
    const declared = ancestors.findLast((outer) => outer.type === "FunctionDeclaration" && outer.id !== null);
    found.set(node, declared ? [declared] : program.body.slice(Math.max(0, topLevelIndex - 1), topLevelIndex + 2));
  });
  return found;
}
