import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { type Comment, type ParseResult, type ParserOptions, parseSync, type Program } from "oxc-parser";
import { estimateNestingDepth, findTooDeepNode, MAX_NESTING_DEPTH } from "../../../core/mutation/ast/nesting.ts";
import { extractScript, getSourceFormat } from "../../../core/mutation/ast/source-format.ts";
import { INVALID_ENCODING_MESSAGES } from "../../../core/text/decode.ts";
import { createPositionFinder } from "../../../core/text/positions.ts";
import type { Position } from "../../../core/text/spans.ts";

export interface ParsedScript {
  readonly program: Program;
  readonly comments: ReadonlyArray<Comment>;
}

export interface SourceParseFailure {
  /** `next` is the next step for an exceeded limit or an unsupported encoding. A syntax error has none. */
  readonly error: Position & { readonly message: string; readonly next?: string };
}

interface ParserInput {
  readonly file: string;
  /** The script regions of the file, at their original offsets. */
  readonly script: string;
  /** The options to try, in order. */
  readonly attempts: ReadonlyArray<ParserOptions>;
}

const MAX_SOURCE_LENGTH = 5_000_000;

/** From this length on, the stack overflow check is cheap relative to planning, so it runs whatever the estimate is. */
const MIN_LENGTH_FOR_OVERFLOW_CHECK = 200_000;

/**
 * Parses the script regions of `text` according to the source format of `file`. Offsets are UTF-16 indexes into
 * `text`, and parentheses produce no node.
 *
 * @returns The syntax tree and comments, or the first syntax error or exceeded limit.
 */
export function parseSource(file: string, text: string): ParsedScript | SourceParseFailure {
  const textError = validateText(text);
  if (textError !== undefined) return { error: { line: 1, column: 1, ...textError } };

  const input = createParserInput(file, text);
  const estimate = estimateNestingDepth(input.script);
  const mayOverflow = estimate.depth > MAX_NESTING_DEPTH || input.script.length >= MIN_LENGTH_FOR_OVERFLOW_CHECK;
  if (mayOverflow && overflowsParserStack(input)) return createNestingFailure(text, estimate.offset);

  const result = runParser(input, text);
  if ("error" in result) return result;
  const mayBeTooDeep = mayOverflow || estimate.depth > MAX_NESTING_DEPTH / 4;
  const tooDeepNode = mayBeTooDeep ? findTooDeepNode(result.program) : undefined;
  if (tooDeepNode !== undefined) return createNestingFailure(text, tooDeepNode.start);
  return { program: result.program, comments: result.comments };
}

/** Returns the first syntax error in `text`. It checks no limits, so `text` must derive from a source that parsed. */
export function findSyntaxError(file: string, text: string): SourceParseFailure["error"] | undefined {
  const result = runParser(createParserInput(file, text), text);
  return "error" in result ? result.error : undefined;
}

/** Returns an error if the length, encoding or line endings of `text` are unsupported. */
function validateText(text: string): { readonly message: string; readonly next: string } | undefined {
  if (text.length > MAX_SOURCE_LENGTH) {
    return {
      message: `it is longer than the limit of ${MAX_SOURCE_LENGTH.toLocaleString("en")} characters`,
      next: "Split the file, or exclude it from the targets.",
    };
  }
  // A UTF-16 byte order mark, decoded as UTF-8.
  if (text.startsWith("\uFFFD\uFFFD")) {
    const [message, next] = INVALID_ENCODING_MESSAGES;
    return { message, next };
  }
  // Git counts such a file as one line and an editor as many, so line numbers would be ambiguous.
  if (!text.trimEnd().includes("\n") && text.trim().includes("\r")) {
    return { message: "its lines end in a carriage return alone", next: "Save it with LF or CRLF line endings." };
  }
  return undefined;
}

function createNestingFailure(text: string, offset: number): SourceParseFailure {
  const message = `it nests deeper than the limit of ${MAX_NESTING_DEPTH.toLocaleString("en")} levels`;
  const next = "Split the nested code or chain at that position, or exclude the file from the targets.";
  return { error: { ...createPositionFinder(text)(offset), message, next } };
}

function createParserInput(file: string, text: string): ParserInput {
  const format = getSourceFormat(file);
  return {
    file,
    script: extractScript(text, format.findScriptRegions(text)),
    attempts: format.getParserOptions(file, text).map((options) => ({ ...options, preserveParens: false })),
  };
}

/** Returns the result of the first of `attempts` that succeeds. An error's position refers to the file's `text`. */
function runParser({ file, script, attempts }: ParserInput, text: string): ParseResult | SourceParseFailure {
  const errors: Array<{ offset: number; message: string }> = [];
  for (const options of attempts) {
    const result = parseSync(file, script, options);
    const [error] = result.errors;
    if (error === undefined) return result;
    errors.push({ offset: error.labels[0]?.start ?? 0, message: error.message });
  }
  // The attempt that parsed furthest most likely has the options that the author intended.
  const { offset, message } = errors.reduce((a, b) => (b.offset > a.offset ? b : a));
  return { error: { ...createPositionFinder(text)(offset), message } };
}

const PARSE_STDIN_SCRIPT = `const { parser, file, script, attempts } = JSON.parse(require("fs").readFileSync(0, "utf8"));
attempts.some((options) => require(parser).parseSync(file, script, options).errors.length === 0);`;

/** The thread's stack is smaller than any on which probe parses, but large enough for `MAX_NESTING_DEPTH`. */
const START_THREAD_SCRIPT = `new worker_threads.Worker(process.argv[1], { eval: true, resourceLimits: { stackSizeMb: 3 } })`;

const WINDOWS_STACK_OVERFLOW_STATUS = 0xc00000fd;

/**
 * Parses `input` in a child process, and returns true if that overflows its stack. The native parser has no depth
 * limit, so an overflow would terminate this process.
 */
function overflowsParserStack(input: ParserInput): boolean {
  const parser = createRequire(import.meta.url).resolve("oxc-parser");
  const { status, signal } = spawnSync(process.execPath, ["-e", START_THREAD_SCRIPT, PARSE_STDIN_SCRIPT], {
    input: JSON.stringify({ parser, ...input }),
    cwd: tmpdir(),
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  return signal === "SIGSEGV" || signal === "SIGBUS" || signal === "SIGILL" || status === WINDOWS_STACK_OVERFLOW_STATUS;
}
