import {
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
} from "yaml";
import { MAX_TRIALS } from "../model/suite.ts";
import type { KeyPath } from "./values.ts";

/** An error message for an `offset` in the suite text. */
export interface SuiteDiagnostic {
  readonly offset: number;
  readonly message: string;
}

export interface SuiteDocument {
  /** Absent if a syntax error prevents conversion to data. */
  readonly content?: { readonly data: unknown };
  readonly diagnostics: ReadonlyArray<SuiteDiagnostic>;
  /** Returns the offset of the key or item at `path` or, if it is absent, of its nearest ancestor. */
  readonly getOffset: (path: KeyPath) => number;
}

/** Twice the depth of the schema. The parser's run time doubles with each key nested in another key. */
const MAX_DEPTH = 12;

/** Replacements for parser messages that refer to the parser's internals. */
const SYNTAX_ERROR_MESSAGES: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: "A suite is one document, and a second starts here",
  BLOCK_AS_IMPLICIT_KEY: 'A key cannot start here: check the indentation, and quote text that contains ": "',
  MULTILINE_IMPLICIT_KEY:
    "Invalid key: a key must be followed by a colon and an ASCII space, and a comment starts with #",
  BLOCK_IN_FLOW: "A comma or a closing bracket is missing near here",
  UNEXPECTED_TOKEN: "Unexpected token: check the quotes, commas and indentation before it",
};

/** Parses `text` as YAML, which includes JSON. Resolves anchors and `<<` merge keys. */
export function parseSuiteDocument(text: string): SuiteDocument {
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: "error" });
  const { aliasTargets, warnings, isTooDeep } = scanDocument(document);
  const getOffset = (path: KeyPath): number => findOffset(aliasTargets, document.contents, path) ?? 0;
  const diagnostics = [
    ...document.errors.map(({ code, pos, message }) => ({
      offset: pos[0],
      message: SYNTAX_ERROR_MESSAGES[code] ?? message,
    })),
    ...warnings,
  ];
  if (isTooDeep || document.errors.some(({ code }) => code !== "DUPLICATE_KEY")) return { diagnostics, getOffset };
  try {
    return { content: { data: document.toJS({ maxAliasCount: MAX_TRIALS }) }, diagnostics, getOffset };
  } catch (error) {
    return {
      diagnostics: diagnostics.length > 0 ? diagnostics : [{ offset: 0, message: (error as Error).message }],
      getOffset,
    };
  }
}

/**
 * Resolves each alias, and reports unquoted text that YAML parses as syntax: `! grep x` would lose its `!`, `Fix bug
 * #3` its number, and `*.orig` is an alias. `isTooDeep` is true if the nesting exceeds `MAX_DEPTH`.
 */
function scanDocument(document: Document): {
  aliasTargets: ReadonlyMap<unknown, Node>;
  warnings: SuiteDiagnostic[];
  isTooDeep: boolean;
} {
  let isTooDeep = false;
  const warnings: SuiteDiagnostic[] = [];
  const anchors = new Map<string, Node>();
  const aliasTargets = new Map<unknown, Node>();
  visit(document, {
    Node(_, node, path) {
      if (path.filter(isCollection).length > MAX_DEPTH) {
        isTooDeep = true;
        warnings.push({
          offset: getStartOffset(node) ?? 0,
          message: `The nesting depth exceeds the limit of ${MAX_DEPTH} levels`,
        });
        return visit.BREAK;
      }
      const reportUnquotedText = (interpretation: string): void =>
        void warnings.push({
          offset: getStartOffset(node) ?? 0,
          message: `YAML reads ${interpretation}: put the text in quotes`,
        });
      if (isAlias(node)) {
        const anchorNode = anchors.get(node.source);
        if (anchorNode === undefined) reportUnquotedText(`"*${node.source}" as an alias, which has no anchor`);
        else aliasTargets.set(node, anchorNode);
      } else if (node.anchor !== undefined) anchors.set(node.anchor, node);
      if (node.tag?.startsWith("!")) reportUnquotedText(`"${node.tag}" as a tag`);
      const isPlainString = isScalar(node) && node.type === "PLAIN" && typeof node.value === "string";
      if (isPlainString && /^\d/.test(node.comment ?? "")) reportUnquotedText(`"#${node.comment}" as a comment`);
      return undefined;
    },
  });
  return { aliasTargets, warnings, isTooDeep };
}

function findOffset(
  aliasTargets: ReadonlyMap<unknown, Node>,
  node: unknown,
  [key, ...rest]: KeyPath,
): number | undefined {
  if (key === undefined) return undefined;
  const container = aliasTargets.get(node) ?? node;
  if (isSeq(container)) {
    const item = container.items[Number(key)];
    return findOffset(aliasTargets, item, rest) ?? getStartOffset(item);
  }
  if (!isMap(container)) return undefined;
  const pair = container.items.findLast((item) => isScalar(item.key) && String(item.key.value) === key);
  return pair && (findOffset(aliasTargets, pair.value, rest) ?? getStartOffset(pair.key));
}

function getStartOffset(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}
