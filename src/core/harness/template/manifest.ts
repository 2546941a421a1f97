import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { getFirstIssue } from "../../errors/schema-issue.ts";
import { parseJson } from "../../config/config.ts";
import { decodeTextStrict, INVALID_ENCODING_MESSAGES } from "../../text/decode.ts";
import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import { restoreDotfileName, findLinkProblem, findPathProblem } from "./path-validation.ts";
import { toByteArray, decodeByteString } from "./stamp.ts";
import type { HarnessEntry, HarnessManifest } from "../model/template.ts";
import { TOKEN_NAME, findTokenNames } from "./tokens.ts";

export const MANIFEST_FILE = "probe.template.json";

const Line = Schema.String.check(Schema.isPattern(/^\P{Cc}+$/u));
const Globs = Schema.optional(Schema.Array(Line));
const Token = Schema.Struct({ default: Schema.optional(Schema.String), secret: Schema.optional(Schema.Boolean) });
const ManifestFile = Schema.Struct({
  $schema: Schema.optional(Schema.String),
  name: Line,
  version: Line,
  description: Schema.optional(Schema.String),
  tokens: Schema.optional(Schema.Record(Schema.String, Token)),
  owned: Globs,
  once: Globs,
  never: Globs,
  renames: Schema.optional(Schema.Record(Schema.String, Line)),
});

const EXPECTED_TYPES: Readonly<Record<string, string>> = {
  "": "an object",
  tokens: 'an object such as { "APP_NAME": { "default": "app" }, "API_KEY": { "secret": true } }',
  owned: "a list of globs",
  once: "a list of globs",
  never: "a list of globs",
  renames: 'an object such as { "old/path": "new/path" }',
};

type ManifestProblem = readonly [reason: string, next: string];

/** Parses `entry`, the `probe.template.json` of the template `source`. Fails if it is missing or invalid. */
export function parseManifest(
  entry: HarnessEntry | undefined,
  source: string,
): Result.Result<HarnessManifest, ProbeError> {
  if (entry?.kind !== "file") {
    return Result.fail(
      createInvalidTemplateError(source, [
        `it has no file ${MANIFEST_FILE} at its root`,
        'Name the directory that contains it, or write one: { "name": "service", "version": "1.0.0" }',
      ]),
    );
  }
  const location = `${MANIFEST_FILE} of ${source}`;
  const createError = ([reason, next]: ManifestProblem) =>
    new ProbeError({ code: "invalid-template", message: `Cannot read ${location}: ${reason}`, next });
  return Result.gen(function* () {
    const text = yield* Result.fromNullishOr(decodeTextStrict(toByteArray(entry.content)), () =>
      createError(INVALID_ENCODING_MESSAGES),
    );
    const json = yield* Result.mapError(
      parseJson(MANIFEST_FILE, text),
      ({ message, next }) => new ProbeError({ code: "invalid-template", message: `${message} (in ${source})`, next }),
    );
    const decoded = Schema.decodeUnknownResult(ManifestFile, { onExcessProperty: "error" })(json);
    const file = yield* Result.mapError(decoded, (error) => createError(describeSchemaError(error)));
    const { name, version, tokens = {}, owned = [], once = [], never = [], renames = {} } = file;
    const problem = findManifestProblems({ name, version, tokens, owned, once, never, renames })[0];
    if (problem) return yield* Result.fail(createError(problem));
    return {
      name,
      version,
      tokens,
      owned: owned.map(normalizeGlob),
      once: once.map(normalizeGlob),
      never: never.map(normalizeGlob),
      renames,
    };
  });
}

/** Fails if `files` contains an unsafe path or symbolic link, or two files with the same destination. */
export function validateTemplateFiles(
  manifest: HarnessManifest,
  files: ReadonlyMap<string, HarnessEntry>,
  source: string,
): Result.Result<void, ProbeError> {
  for (const [path, entry] of files) {
    const reason = findFileProblem(path, entry, manifest, files);
    if (reason === undefined) continue;
    return Result.fail(
      createInvalidTemplateError(source, [
        `${JSON.stringify(path)} ${reason}`,
        'Change or remove it in the template, or list it under "never".',
      ]),
    );
  }
  return Result.void;
}

/** Creates the error for a template whose content is invalid. */
export function createInvalidTemplateError(source: string, [reason, next]: ManifestProblem): ProbeError {
  return new ProbeError({ code: "invalid-template", message: `Cannot use the template ${source}: ${reason}`, next });
}

function findFileProblem(
  path: string,
  entry: HarnessEntry,
  manifest: HarnessManifest,
  files: ReadonlyMap<string, HarnessEntry>,
): string | undefined {
  const problem = findPathProblem(path);
  if (problem !== undefined) return problem;
  if (restoreDotfileName(path) !== path && files.has(restoreDotfileName(path)))
    return `has the same destination as ${restoreDotfileName(path)}`;
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) {
    if (files.has(path.slice(0, end))) return `is under ${path.slice(0, end)}, which is not a directory`;
  }
  const secretName =
    path.includes("__") && findTokenNames(path, manifest).find((name) => manifest.tokens[name]?.secret);
  if (secretName) return `has the secret ${secretName} in its path, and paths are stored`;
  const targetProblem =
    entry.kind === "link" ? findLinkProblem(decodeByteString(entry.content), path.split("/").length - 1) : undefined;
  return targetProblem && `is a link whose target ${targetProblem}`;
}

/** Normalizes `./qa/` to `qa/**`. */
function normalizeGlob(glob: string): string {
  return glob.replace(/^(?:\.\/)+/, "").replace(/\/$/, "/**");
}

function findManifestProblems({ tokens, owned, once, never, renames }: HarnessManifest): ManifestProblem[] {
  const problems: ManifestProblem[] = [];
  for (const [name, token] of Object.entries(tokens)) {
    if (!TOKEN_NAME.test(name)) {
      problems.push([
        `"${name}" is not a valid token name`,
        "Use letters, digits and single underscores between them: APP_NAME.",
      ]);
    }
    if (token.secret && token.default !== undefined) {
      problems.push([`the secret ${name} has a default`, "Remove it: an upgrade would write it over the real value."]);
    }
  }
  for (const glob of [...owned, ...once, ...never]) {
    if (glob.startsWith("!"))
      problems.push([`the glob "${glob}" is negated`, "List the files to include, with narrower globs."]);
    if (glob.startsWith("/") || glob.split("/").includes("..") || normalizeGlob(glob) === "") {
      problems.push([
        `the glob "${glob}" matches no path in the project`,
        "Write it from the template's root: qa/*.mjs.",
      ]);
    }
  }
  for (const path of Object.entries(renames).flat()) {
    const problem = findPathProblem(path);
    if (problem)
      problems.push([`${JSON.stringify(path)} in "renames" ${problem}`, "Write it from the template's root."]);
  }
  return problems;
}

function describeSchemaError(error: Schema.SchemaError): ManifestProblem {
  const issue = getFirstIssue(error);
  const path = issue.path.map(String);
  const [topLevelKey = ""] = path;
  if (issue.type === "MissingKey") return [`"${path.join(".")}" is missing`, "Add it."];
  if (issue.type === "UnexpectedKey") {
    const knownKeys = Object.keys(path.length === 1 ? ManifestFile.fields : Token.fields);
    const suggestions = findClosestMatches(path.at(-1)!, knownKeys).map((key) => `"${key}"`);
    return [
      `unknown key "${path.join(".")}"`,
      formatDidYouMean(suggestions) ?? `The valid keys are ${knownKeys.join(", ")}.`,
    ];
  }
  const subject = topLevelKey === "" ? "its content" : `"${topLevelKey}"`;
  const next = path.length > 1 ? `Correct "${path.join(".")}".` : "Correct it.";
  return [`${subject} must be ${EXPECTED_TYPES[topLevelKey] ?? "a line of text"}`, next];
}
