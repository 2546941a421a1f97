import { Ajv } from "ajv";
import * as fc from "fast-check";
import schema from "mutation-testing-report-schema/mutation-testing-report-schema.json" with { type: "json" };
import { expect, test } from "vitest";
import { renderMutationHtml } from "../../../../src/core/report/mutation/html.ts";
import { createMutationReport } from "../../../../src/core/report/mutation/mutation-report.ts";
import { mutationResultArbitrary } from "../samples.ts";

test("createMutationReport is valid against mutation-testing-report-schema", async () => {
  const validate = new Ajv({ validateFormats: false }).compile(schema);
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      validate(JSON.parse(JSON.stringify(createMutationReport(result, "1.0.0"))));
      expect(validate.errors).toBeNull();
    }),
  );
});

test("createMutationReport contains every mutant, with test ids that resolve to its tests", async () => {
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      const { files, testFiles = {} } = createMutationReport(result, "1.0.0");
      const tests = Object.entries(testFiles).flatMap(([file, { tests }]) => tests.map((test) => ({ ...test, file })));
      const resolveTestIds = (ids: string[] = []) => ids.flatMap((id) => tests.filter((test) => test.id === id));
      for (const { id, file, replacement, location, killedBy, coveredBy = [] } of result.mutants) {
        const reported = files[file]!.mutants.find((mutant) => mutant.id === id)!;
        expect(files[file]!.source).toBe(result.sources.get(file));
        expect(reported).toMatchObject({ replacement, location });
        expect(resolveTestIds(reported.killedBy)).toMatchObject(killedBy ? [killedBy] : []);
        expect(resolveTestIds(reported.coveredBy)).toEqual(
          expect.arrayContaining(coveredBy.map((test) => expect.objectContaining(test))),
        );
      }
    }),
  );
});

test("renderMutationHtml embeds the report unchanged, even if sources contain markup", async () => {
  await fc.assert(
    fc.property(mutationResultArbitrary, (result) => {
      const json = JSON.stringify(createMutationReport(result, "1.0.0"));
      const [, embedded] = /<script id="report"[^>]*>([^<]*)<\/script>/.exec(renderMutationHtml(result, json, ""))!;
      expect(JSON.stringify(JSON.parse(embedded!))).toBe(json);
    }),
  );
});
