import assert from "node:assert/strict";
import { test } from "node:test";
import { discount } from "../src/discount.js";

await test("the discount starts at ten items", () => {
  assert.equal(discount(9), 0);
  assert.equal(discount(10), 15);
  assert.equal(discount(11), 15);
});
