import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { getFirstIssue } from "../errors/schema-issue.ts";
import { stripBom } from "../text/bom.ts";
import { ProbeError } from "../errors/probe-error.ts";
import {
  describeExpectedValue,
  type FlagDeclaration,
  type FlagDeclarations,
  type ConfigurableFlagValues,
} from "../options/flag.ts";
import type { InvariantConfigEntry } from "../invariant/declaration.ts";
import { mutateFlags, mergeSettings } from "../options/mutate-flags.ts";
import { createPositionFinder } from "../text/positions.ts";
import type { MutationRunOptions } from "../mutation/model/options.ts";
import type { Notice } from "../mutation/model/result.ts";
import { formatDidYouMean, findClosestMatches } from "../text/suggestions.ts";
import { rebaseExclusion, rebaseGlob, rebasePath, rebaseTarget } from "./rebase.ts";

/** The `mutate` section of `probe.config.json`. */
export interface MutateConfig extends ConfigurableFlagValues<typeof mutateFlags> {
  readonly targets?: ReadonlyArray<string>;
  readonly exclude?: ReadonlyArray<string>;
}

export interface ProbeConfig {
  readonly mutate?: MutateConfig;
  /** The settings of a StrykerJS configuration that have no key in `mutate`. */
  readonly stryker?: Pick<MutationRunOptions, "patterns" | "excludedMutations" | "runnerConfig">;
  /** Notices for the summary about which configuration file was read. */
  readonly notices?: ReadonlyArray<Notice>;
  readonly invariants?: ReadonlyArray<InvariantConfigEntry>;
}

/** One `probe.config.json`, in the working directory or one of its ancestors. */
export interface ProbeConfigFile {
  /** The path segments from the file's directory to the working directory. */
  readonly cwdSegments: ReadonlyArray<string>;
  readonly text: string;
}

function createValueSchema(flag: FlagDeclaration): Schema.Codec<unknown> {
  if (flag.kind === "boolean") return Schema.Boolean;
  if (flag.kind === "list") return Schema.Array(Schema.NonEmptyString);
  if (!("min" in flag)) return Schema.NonEmptyString;
  const number = (flag.kind === "integer" ? Schema.Int : Schema.Finite).check(Schema.isGreaterThanOrEqualTo(flag.min));
  return flag.max === undefined ? number : number.check(Schema.isLessThanOrEqualTo(flag.max));
}

/** Returns an optional field for each of `flags` that is `configurable`. */
function createSchemaFields(flags: FlagDeclarations): Schema.Struct.Fields {
  const configurableFlags = Object.entries(flags).filter(([, flag]) => flag.configurable);
  return Object.fromEntries(
    configurableFlags.map(([key, flag]) => [
      key,
      Schema.optionalKey(createValueSchema(flag).annotate({ title: key, description: flag.description })),
    ]),
  );
}

const GLOB_LIST = { kind: "list", placeholder: "GLOB", configurable: true } as const;

/** The keys of each section, as flag declarations. */
const SECTIONS: Readonly<Record<string, FlagDeclarations>> = {
  mutate: {
    targets: { ...GLOB_LIST, description: "The targets to mutate if the command line has none" },
    exclude: { ...GLOB_LIST, description: "Globs of files that are never mutated" },
    ...mutateFlags,
  },
};

/** The keys of one invariant. */
const INVARIANT_KEYS: FlagDeclarations = {
  id: { kind: "string", placeholder: "ID", configurable: true, description: "The name of the rule" },
  symbol: {
    kind: "string",
    placeholder: "NAME",
    configurable: true,
    description: "What enforces it, such as Policy.assertWindow",
  },
  file: {
    kind: "string",
    placeholder: "PATH",
    configurable: true,
    description: "The symbol's file, where its name is ambiguous",
  },
  tests: { ...GLOB_LIST, description: "The only test files that count" },
  advisory: { kind: "boolean", configurable: true, description: "Report it, and never fail on it" },
};

const TOP_LEVEL_FIELDS: Schema.Struct.Fields = {
  $schema: Schema.optionalKey(Schema.String),
  invariants: Schema.optionalKey(
    Schema.Array(
      Schema.Struct({
        ...createSchemaFields(INVARIANT_KEYS),
        id: Schema.NonEmptyString.annotate({ description: INVARIANT_KEYS.id!.description }),
      }),
    ),
  ),
  ...Object.fromEntries(
    Object.entries(SECTIONS).map(([name, flags]) => [
      name,
      Schema.optionalKey(Schema.Struct(createSchemaFields(flags))),
    ]),
  ),
};

/** The schema of `probe.config.json`. Its fields and those of the type derive from the same flag declarations. */
export const ConfigSchema: Schema.Codec<ProbeConfig> = Schema.make(Schema.Struct(TOP_LEVEL_FIELDS).ast);

/**
 * Merges `files` into one configuration whose paths are relative to the working directory. `files` are ordered from the
 * root downwards, and a key in a later file replaces the same key in an earlier one.
 */
export function mergeConfigFiles(files: ReadonlyArray<ProbeConfigFile>): Result.Result<ProbeConfig, ProbeError> {
  const decoded = files.map((file) =>
    Result.map(decodeConfigFile(file), ({ mutate = {}, invariants }) => ({
      mutate: rebaseMutateConfig(mutate, file.cwdSegments),
      invariants: invariants?.flatMap((entry) => rebaseInvariant(entry, file.cwdSegments)),
    })),
  );
  return Result.map(Result.all(decoded), (configs) => {
    const invariants = configs.findLast((config) => config.invariants !== undefined)?.invariants;
    return {
      mutate: configs.map(({ mutate }) => mutate).reduce<MutateConfig>(mergeSettings, {}),
      ...(invariants && { invariants }),
    };
  });
}

/** Drops an invariant of an ancestor directory's configuration unless its `file` is inside the working directory. */
function rebaseInvariant(entry: InvariantConfigEntry, cwdSegments: ReadonlyArray<string>): InvariantConfigEntry[] {
  const file = entry.file && rebasePath(entry.file.replaceAll("\\", "/"), cwdSegments);
  if (cwdSegments.length > 0 && (file === undefined || file.startsWith("../"))) return [];
  const tests = entry.tests?.flatMap((glob) => rebaseGlob(glob, cwdSegments, "**"));
  return [{ ...entry, ...(file && { file }), ...(tests && { tests }) }];
}

function rebaseMutateConfig(config: MutateConfig, cwdSegments: ReadonlyArray<string>): MutateConfig {
  if (cwdSegments.length === 0) return config;
  const { targets, exclude, copy, allowWrite, out } = config;
  return {
    ...config,
    ...(targets && { targets: targets.flatMap((target) => rebaseTarget(target, cwdSegments)) }),
    ...(exclude && { exclude: exclude.flatMap((glob) => rebaseExclusion(glob, cwdSegments)) }),
    ...(copy && { copy: copy.map((path) => rebasePath(path, cwdSegments)) }),
    ...(allowWrite && { allowWrite: allowWrite.map((path) => rebasePath(path, cwdSegments)) }),
    ...(out && { out: rebasePath(out, cwdSegments) }),
  };
}

function decodeConfigFile(file: ProbeConfigFile): Result.Result<ProbeConfig, ProbeError> {
  const path = rebasePath("probe.config.json", file.cwdSegments);
  return Result.flatMap(parseJson(path, file.text), (json) =>
    Schema.decodeUnknownResult(ConfigSchema, { onExcessProperty: "error" })(json).pipe(
      Result.mapError((error) => createValueError(path, error)),
    ),
  );
}

/** Parses `content`, which may start with a byte order mark. `path` is used in the error message. */
export function parseJson(path: string, content: string): Result.Result<unknown, ProbeError> {
  const text = stripBom(content);
  return Result.try({ try: (): unknown => JSON.parse(text), catch: (error) => createSyntaxError(path, text, error) });
}

function createSyntaxError(path: string, text: string, error: unknown): ProbeError {
  const [cause = "", offset] = (error as SyntaxError).message.split(/(?: in JSON)? at position (\d+)/);
  const position = offset === undefined ? undefined : createPositionFinder(text)(Number(offset));
  return new ProbeError({
    code: "invalid-config",
    message: `Cannot read ${path}${position ? `:${position.line}:${position.column}` : ""}: ${cause.replaceAll(/\s+/g, " ")}`,
    next: "Make it valid JSON, which has no comments and no trailing commas.",
  });
}

function createValueError(path: string, error: Schema.SchemaError): ProbeError {
  const createError = (cause: string, next: string): ProbeError =>
    new ProbeError({ code: "invalid-config", message: `Cannot read ${path}: ${cause}`, next });
  const issue = getFirstIssue(error);
  const [section = "", ...rest] = issue.path.map(String);
  const [entry, key] = section === "invariants" ? rest : [undefined, rest[0]];
  const name = `${section}${entry === undefined ? "" : `[${entry}]`}${key === undefined ? "" : `.${key}`}`;
  if (issue.type === "UnexpectedKey") return createError(`unknown key "${name}"`, suggestKey(section, key));
  if (issue.type === "MissingKey") return createError(`"${name}" is missing`, "Add it.");
  const flag = key === undefined ? undefined : getSectionKeys(section)[key];
  const container = section === "$schema" ? "a string" : name === "invariants" ? "a list" : "an object";
  const expected = flag
    ? flag.kind === "list"
      ? "a list of strings, all non-empty"
      : describeExpectedValue(flag)
    : container;
  return createError(
    `${name === "" ? "its content" : `"${name}"`} must be ${expected}`,
    "Correct the value, or remove it.",
  );
}

function getSectionKeys(section: string): FlagDeclarations {
  return SECTIONS[section] ?? INVARIANT_KEYS;
}

function suggestKey(section: string, key: string | undefined): string {
  const listKeys = (name: string): string[] => Object.keys(createSchemaFields(getSectionKeys(name)));
  const known = key === undefined ? Object.keys(TOP_LEVEL_FIELDS) : listKeys(section);
  const owningSection = Object.keys(SECTIONS).find((name) => key === undefined && listKeys(name).includes(section));
  if (owningSection !== undefined) return `Move it under "${owningSection}".`;
  const suggestions = findClosestMatches(key ?? section, known).map((name) => `"${name}"`);
  return formatDidYouMean(suggestions) ?? `The keys there are ${known.join(", ")}.`;
}
