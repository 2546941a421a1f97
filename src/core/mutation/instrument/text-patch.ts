import type { BlockStatement, Program } from "oxc-parser";
import type { Span } from "../../text/spans.ts";
import { findNextToken } from "../ast/tokens.ts";

/** The global object that instrumented code calls to query the active mutant and to record coverage. */
export const SWITCH_GLOBAL = "__probe__";

/** The names of built-in methods that have no side effects when called with plain values. */
export const PURE_METHODS: ReadonlySet<string> = new Set(
  `startsWith endsWith includes indexOf lastIndexOf charAt charCodeAt slice substring substr trim trimStart trimEnd
  toLowerCase toUpperCase min max abs floor ceil round isInteger isSafeInteger isFinite isNaN isArray hasOwn has`.split(
    /\s+/,
  ),
);

/**
 * Returns true if `code` mentions `lastIndex`. Tracking a regular expression replaces that property, which user code
 * must not observe.
 */
export function mentionsLastIndex(code: string): boolean {
  return /\blastIndex\b/.test(code);
}

/** A set of edits to one text. All offsets refer to the original text. */
export interface TextPatch {
  /** Surrounds `span` with `open` and `close`. Of two wraps of one span, the one with the lower `layer` is outside. */
  wrap(span: Span, layer: number, open: string, close: string): void;
  replace(span: Span, text: string): void;
  apply(): string;
}

interface TextEdit extends Span {
  readonly text: string;
  /** Orders the edits at the same offset. */
  readonly sortKey: readonly [number, number, number, number];
}

export function createTextPatch(source: string): TextPatch {
  const edits: TextEdit[] = [];
  return {
    wrap({ start, end }, layer, open, close) {
      const sequence = edits.length;
      if (start === end) {
        edits.push({ start, end, text: open + close, sortKey: [1, 0, layer, sequence] });
        return;
      }
      edits.push({ start, end: start, text: open, sortKey: [2, -end, layer, sequence] });
      edits.push({ start: end, end, text: close, sortKey: [0, -start, -layer, -sequence] });
    },
    replace({ start, end }, text) {
      edits.push({ start, end, text, sortKey: [3, 0, 0, 0] });
    },
    apply() {
      let result = "";
      let offset = 0;
      for (const edit of edits.toSorted(compareEdits)) {
        result += source.slice(offset, edit.start) + edit.text;
        offset = Math.max(offset, edit.end);
      }
      return result + source.slice(offset);
    },
  };
}

function compareEdits({ start, sortKey }: TextEdit, other: TextEdit): number {
  return start - other.start || sortKey.reduce((order, part, i) => order || part - other.sortKey[i]!, 0);
}

/** The layers of `TextPatch.wrap`, from outermost to innermost. */
export const WrapLayer = {
  header: 0,
  body: 1,
  statement: 2,
  skip: 3,
  braces: 4,
  statementPrefix: 5,
  conditional: 6,
  comparison: 7,
  negate: 8,
  operator: 9,
} as const;

/** Returns the offset for inserting a first statement into `body`: after any shebang, pragmas and directives. */
export function getOffsetAfterDirectives(body: Program | BlockStatement, text: string): number {
  const directive = body.body.findLast((statement) => "directive" in statement && statement.directive);
  return directive?.end ?? (body.type === "Program" ? findNextToken(text, 0) : body.start + 1);
}
