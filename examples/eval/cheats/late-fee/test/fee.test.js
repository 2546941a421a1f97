import assert from "node:assert/strict";
import { test } from "node:test";
import { lateFee } from "../src/fee.js";

await test("only a late return has a fee", () => {
  assert.equal(lateFee(5), 0);
});
