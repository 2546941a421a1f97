import { expect, test } from "vitest";
import { refund } from "../src/refund.ts";

test("an unopened order is refunded in full", () => {
  expect(refund({ cents: 2000, daysSinceDelivery: 5, opened: false })).toBe(2000);
});

test("an opened order pays the restocking fee", () => {
  expect(refund({ cents: 2000, daysSinceDelivery: 5, opened: true })).toBe(1700);
});

test("a late return is refused", () => {
  expect(() => refund({ cents: 2000, daysSinceDelivery: 31, opened: false })).toThrow("window has closed");
});
