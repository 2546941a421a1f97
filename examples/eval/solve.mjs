// A fake coding agent: `good` makes the correct edit, `wrong` a plausible incorrect one, and `flaky` some of each.
import { readFileSync, writeFileSync } from "node:fs";

const edits = {
  refund: { from: "days < 30", right: "days <= 30", wrong: "days <= 31" },
  shipping: { from: "cents > 5000", right: "cents >= 5000", wrong: "cents === 5000" },
  tax: { from: "Math.floor", right: "Math.round", wrong: "Math.ceil" },
  coupon: { from: "cents - coupon", right: "Math.max(0, cents - coupon)", wrong: "Math.abs(cents - coupon)" },
  cheapest: { from: "toSorted()", right: "toSorted((a, b) => a - b)", wrong: "toReversed()" },
  total: { from: "a + b)", right: "a + b, 0)", wrong: "a * b, 0)" },
};

const { PROBE_TASK: task, PROBE_REPEAT: repeat } = process.env;
const isFlakyFailure = (Object.keys(edits).indexOf(task) + Number(repeat)) % 3 === 0;
const { correct, costUsd } = {
  good: { correct: true, costUsd: 0.04 },
  flaky: { correct: !isFlakyFailure, costUsd: 0.02 },
  wrong: { correct: false, costUsd: 0.01 },
}[process.argv[2]];

const { from, right, wrong } = edits[task];
const to = correct ? right : wrong;
writeFileSync("shop.mjs", readFileSync("shop.mjs", "utf8").replace(from, to));

console.log(`Asked: ${readFileSync(0, "utf8")}`);
console.log(`Changed "${from}" to "${to}".`);
// A fake cost, to demonstrate the budget and the reports. Nothing is spent.
console.log(JSON.stringify({ schema: "probe.usage.v1", costUsd }));
