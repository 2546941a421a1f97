import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";
import { OPERATOR_SETS } from "../operators/sets.ts";

/** A parsed `probe-ignore` comment. */
export interface IgnoreComment {
  /** `here` is the code below the comment, or on the same line. */
  readonly scope: "here" | "start" | "end" | "file";
  readonly operators: ReadonlyArray<string>;
  readonly reason: string;
}

/** The cause of an invalid comment, and the next step for the user. */
export interface IgnoreCommentError {
  readonly cause: string;
  readonly next: string;
}

const SCOPES_BY_SUFFIX = new Map<string, IgnoreComment["scope"]>([
  ["", "here"],
  ["-line", "here"],
  ["-next-line", "here"],
  ["-start", "start"],
  ["-end", "end"],
  ["-file", "file"],
]);
const OPERATOR_NAMES = OPERATOR_SETS.get("all")!;
const OPERATOR_AND_SET_NAMES = [...OPERATOR_SETS.keys(), ...OPERATOR_NAMES];

const KEYWORD = /^[\p{Zs}\t*/]*@?probe-ignore((?:-[a-z]+)*)(?!\w)/mu;
const SEPARATOR = /^ ?(?::(?!\/\/)|[-–—]+(?= |$)|--) ?/;
const NAME_LIST = /^[A-Za-z]+(?: ?, ?[A-Za-z]+)*/;

/** Parses `value`, a comment without its delimiters. Returns undefined unless a line starts with `probe-ignore`. */
export function parseIgnoreComment(value: string): IgnoreComment | IgnoreCommentError | undefined {
  const match = KEYWORD.exec(value);
  if (match === null) return undefined;
  const keyword = `probe-ignore${match[1]}`;
  const scope = SCOPES_BY_SUFFIX.get(match[1]!);
  if (scope === undefined) {
    const next = "Write probe-ignore, probe-ignore-start, probe-ignore-end or probe-ignore-file.";
    return { cause: `there is no ${keyword}`, next };
  }
  if (scope === "end") return { scope, operators: [], reason: "" };

  const { names, reason } = splitNamesAndReason(getFirstParagraph(value.slice(match.index + match[0].length)));
  const unknownName = names.find((name) => resolveOperatorName(name).length === 0);
  if (unknownName !== undefined) {
    const suggestions = findClosestMatches(unknownName, OPERATOR_AND_SET_NAMES);
    const hint = formatDidYouMean(suggestions) ?? `Choose from ${OPERATOR_AND_SET_NAMES.join(", ")}.`;
    const next = `${hint} If the word is part of the reason, put a colon before it: ${keyword}: ${unknownName} …`;
    return { cause: `no operator is named "${unknownName}"`, next };
  }
  if (!/[\p{L}\p{N}]/u.test(reason)) {
    const next = `Say why the mutants do not matter: // ${`${keyword} ${names.join(",")}`.trim()}: <reason>`;
    return { cause: "it gives no reason", next };
  }
  return { scope, operators: names.length === 0 ? OPERATOR_NAMES : names.flatMap(resolveOperatorName), reason };
}

/** Returns `text` as one line, up to the first empty line or JSDoc tag. */
function getFirstParagraph(text: string): string {
  const [first] = text.replaceAll(/\n[ \t]*\**/g, "\n").split(/\n\s*[\n@]/);
  return first!.replaceAll(/\s+/g, " ").trim();
}

/**
 * Leading words are operator names if a separator follows them, or if the first is an operator name or a PascalCase
 * word similar to one.
 */
function splitNamesAndReason(text: string): { readonly names: ReadonlyArray<string>; readonly reason: string } {
  const nameList = NAME_LIST.exec(text)?.[0] ?? "";
  const names = nameList.match(/\w+/g) ?? [];
  const rest = text.slice(nameList.length);
  if (SEPARATOR.test(rest)) return { names, reason: rest.replace(SEPARATOR, "") };
  const [first = ""] = names;
  const isName =
    OPERATOR_NAMES.includes(first) ||
    (/^[A-Z][a-z]+[A-Z]/.test(first) && findClosestMatches(first, OPERATOR_NAMES).length > 0);
  return isName ? { names, reason: rest.trim() } : { names: [], reason: text };
}

function resolveOperatorName(name: string): ReadonlyArray<string> {
  const lowerCaseName = name.toLowerCase();
  return (
    OPERATOR_SETS.get(lowerCaseName) ?? OPERATOR_NAMES.filter((operator) => operator.toLowerCase() === lowerCaseName)
  );
}
