import * as JsonSchema from "effect/JsonSchema";
import * as Schema from "effect/Schema";

/** Returns the draft-07 JSON Schema that the package publishes for `schema`. */
export function toPublishedJsonSchema(schema: Schema.Top): object {
  const document = JsonSchema.toDocumentDraft07(Schema.toJsonSchemaDocument(schema, { onExcessProperty: "error" }));
  return { $schema: "http://json-schema.org/draft-07/schema#", ...document.schema };
}
