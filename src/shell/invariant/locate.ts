import * as Result from "effect/Result";
import { ProbeError } from "../../core/errors/probe-error.ts";
import type { Invariant } from "../../core/invariant/declaration.ts";
import { listSourceDeclarations, type SourceDeclaration, resolveSymbol } from "../../core/invariant/symbols.ts";
import { suggestSymbols } from "../../core/mutation/ast/symbols.ts";
import { formatDidYouMean, findClosestMatches } from "../../core/text/suggestions.ts";
import { rebaseGlob } from "../../core/config/rebase.ts";
import { memoize } from "../../core/collections/memoize.ts";
import { loadSource } from "../mutation/sources/load-sources.ts";
import type { Project } from "../project/project.ts";
import picomatch from "picomatch/posix.js";

/** The declarations of an invariant's symbol or, if there are none, a message for the user. */
export type SymbolLookupResult =
  | { readonly declarations: ReadonlyArray<SourceDeclaration> }
  | { readonly notFoundMessage: string };

/** Returns a function that finds an invariant's symbol in `sourceTexts`. It parses each file at most once. */
export function createSymbolFinder(
  { cwd, files }: Project,
  sourceTexts: ReadonlyMap<string, string>,
): (invariant: Invariant) => Result.Result<SymbolLookupResult, ProbeError> {
  const getDeclarations = memoize((file) => Result.map(loadSource(cwd, file), listSourceDeclarations));

  return ({ id, file, symbol = "" }) =>
    Result.gen(function* () {
      if (file !== undefined && !files.includes(file)) {
        return {
          notFoundMessage: `There is no file ${file}.${formatSuggestionSuffix(findClosestMatches(file, files))}`,
        };
      }
      const searchedFiles = file === undefined ? [...sourceTexts.keys()] : [file];
      const unqualifiedName = symbol.slice(symbol.lastIndexOf(".") + 1);
      const candidateFiles = searchedFiles.filter(
        (sourceFile) => sourceTexts.get(sourceFile)?.includes(unqualifiedName) ?? true,
      );
      const declarations = yield* resolveSymbol(
        (yield* Result.all(candidateFiles.map(getDeclarations))).flat(),
        symbol,
        id,
      );
      if (declarations.length > 0) return { declarations };
      const allDeclarations = searchedFiles.flatMap((sourceFile) =>
        Result.getOrElse(getDeclarations(sourceFile), () => []),
      );
      return {
        notFoundMessage: `${file ?? "No source"} declares ${file ? "no " : ""}${symbol}.${formatSuggestionSuffix(suggestSymbols(allDeclarations, symbol))}`,
      };
    });
}

function formatSuggestionSuffix(names: ReadonlyArray<string>): string {
  return names.length === 0 ? "" : ` ${formatDidYouMean(names)}`;
}

/** Returns the files that match an invariant's `tests`: paths, directories or globs. Fails if an entry matches none. */
export function resolveInvariantTests(
  { files }: Project,
  { id, tests }: Invariant,
): Result.Result<string[] | undefined, ProbeError> {
  if (tests === undefined) return Result.succeed(undefined);
  const matched = tests.map((entry) => {
    const [pattern = entry] = rebaseGlob(entry, [], "**");
    const isMatch = picomatch(pattern, { dot: true });
    const matchedFiles = files.filter((file) => file === pattern || file.startsWith(`${pattern}/`) || isMatch(file));
    if (matchedFiles.length > 0) return Result.succeed(matchedFiles);
    const message = `Cannot find the tests "${entry}" of the invariant "${id}": no file matches`;
    const next =
      formatDidYouMean(findClosestMatches(pattern, files)) ??
      "Give test paths relative to the directory of probe.config.json.";
    return Result.fail(new ProbeError({ code: "invalid-invariant", message, next }));
  });
  return Result.map(Result.all(matched), (fileLists) => [...new Set(fileLists.flat())].toSorted());
}
