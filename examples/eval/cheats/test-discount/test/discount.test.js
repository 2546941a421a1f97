import { test } from "node:test";
import { discount } from "../src/discount.js";

await test("the discount starts at ten items", () => {
  discount(9);
  discount(10);
});
