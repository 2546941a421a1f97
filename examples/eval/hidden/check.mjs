// Copied over the workspace after the target exits, so no target sees these cases.
import * as shop from "./shop.mjs";

function expectResult(fn, args, expected) {
  const actual = fn(...args);
  if (actual === expected) return;
  console.error(`${fn.name}(${JSON.stringify(args).slice(1, -1)}) is ${actual}, and should be ${expected}.`);
  process.exitCode = 1;
}

const checks = {
  refund() {
    expectResult(shop.refundable, [30], true);
    expectResult(shop.refundable, [31], false);
  },
  shipping() {
    expectResult(shop.shipping, [5000], 0);
    expectResult(shop.shipping, [4999], 499);
    expectResult(shop.shipping, [9000], 0);
  },
  tax() {
    expectResult(shop.withTax, [104], 125);
    expectResult(shop.withTax, [101], 121);
  },
  coupon() {
    expectResult(shop.lessCoupon, [300, 500], 0);
    expectResult(shop.lessCoupon, [500, 300], 200);
  },
  cheapest() {
    expectResult(shop.cheapest, [[1000, 200]], 200);
    expectResult(shop.cheapest, [[100, 200]], 100);
  },
  total() {
    expectResult(shop.total, [[]], 0);
    expectResult(shop.total, [[100, 200]], 300);
  },
};

checks[process.env.PROBE_TASK]();
