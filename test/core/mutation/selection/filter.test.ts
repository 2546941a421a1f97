import * as fc from "fast-check";
import { expect, test } from "vitest";
import { selectShard } from "../../../../src/core/mutation/selection/filter.ts";
import { planText } from "../planning-helpers.ts";

test("selectShard partitions the mutants into shards whose sizes differ by at most one", async () => {
  const property = fc.property(
    fc.array(fc.nat(12), { maxLength: 4 }),
    fc.integer({ min: 1, max: 9 }),
    (sizes, count) => {
      const sources = sizes.map((size, i) => planText("x = a < b;\n".repeat(size), "all", `${i}.js`));
      const listIds = (plannedSources: ReadonlyArray<(typeof sources)[number]>) =>
        plannedSources.flatMap((source) => source.plannedMutants.map(({ mutant }) => mutant.id));
      const shards = Array.from({ length: count }, (_, i) => listIds(selectShard(sources, { index: i + 1, count })));
      expect(shards.flat().toSorted()).toEqual(listIds(sources).toSorted());
      const lengths = shards.map(({ length }) => length);
      expect(Math.max(...lengths) - Math.min(...lengths)).toBeLessThanOrEqual(1);
    },
  );
  await fc.assert(property, { numRuns: 40 });
});
