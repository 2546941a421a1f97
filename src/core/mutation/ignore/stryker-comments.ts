import type { Comment } from "oxc-parser";
import { memoize } from "../../collections/memoize.ts";
import { type CommentLayout, findNextNode } from "./comment-layout.ts";
import type { Span } from "../../text/spans.ts";
import { createSpanFinder } from "../../text/spans.ts";

/**
 * A `// Stryker disable` or `restore` comment. It applies from the node that follows it to the end of that line
 * (`next-line`) or of the file.
 */
interface StrykerRule extends Span {
  /** Lower-case family names, which may include `all`. */
  readonly families: ReadonlyArray<string>;
  /** Undefined for `restore`. */
  readonly reason: string | undefined;
}

/** Returns the reason why `family` is disabled at `offset`, if it is. The last matching rule takes precedence. */
export type StrykerReasonLookup = (family: string, offset: number) => string | undefined;

const STRYKER_COMMENT =
  /^\s?Stryker (?<verb>disable|restore)(?<nextLine> next-line)? (?<names>[A-Za-z, ]+)(?::(?<reason>.*))?/;

/** Parses the StrykerJS `comments` of a file. As in StrykerJS, one that precedes no node (before `}`) has no effect. */
export function parseStrykerComments(comments: ReadonlyArray<Comment>, layout: CommentLayout): StrykerReasonLookup {
  const { code } = layout;
  const findJsxBraces = createSpanFinder(layout.jsxCommentBraces);
  const rules = comments.flatMap((comment): StrykerRule[] => {
    const directive = STRYKER_COMMENT.exec(comment.value.replaceAll(/\p{Zs}/gu, " "))?.groups;
    const node = directive && findNextNode(layout, comment.end);
    if (directive === undefined || node === undefined || findJsxBraces(comment.start)) return [];
    const end = (directive.nextLine && code.indexOf("\n", node.start) + 1) || code.length;
    const families = directive.names!.split(",").map((name) => name.trim().toLowerCase());
    const reason = directive.verb === "restore" ? undefined : directive.reason?.trim() || "Ignored using a comment";
    return [{ start: node.start, end, families, reason }];
  });
  const getRuleLookup = memoize((family) =>
    createSpanFinder(
      rules.filter(({ families }) => families.includes("all") || families.includes(family.toLowerCase())),
    ),
  );
  return (family, offset) => getRuleLookup(family)(offset)?.reason;
}
