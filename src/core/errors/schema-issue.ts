import type * as Schema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";

export interface SchemaIssueSummary {
  /** The keys and indexes that lead to the invalid value. */
  readonly path: ReadonlyArray<PropertyKey>;
  readonly type: SchemaIssue.Issue["_tag"];
  readonly message: string;
}

/** Returns the first innermost issue of a failed decoding. */
export function getFirstIssue(error: Schema.SchemaError): SchemaIssueSummary {
  const path: PropertyKey[] = [];
  let issue = error.issue;
  for (;;) {
    if (issue._tag === "Pointer") path.push(...issue.path);
    const inner =
      issue._tag === "Pointer" || issue._tag === "Encoding"
        ? issue.issue
        : "issues" in issue
          ? issue.issues[0]
          : undefined;
    if (inner === undefined) return { path, type: issue._tag, message: formatIssue(issue) };
    issue = inner;
  }
}

function formatIssue(issue: SchemaIssue.Issue): string {
  return issue._tag === "MissingKey" ? "is missing" : SchemaIssue.makeFormatterDefault()(issue);
}
