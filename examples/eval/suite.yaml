# yaml-language-server: $schema=../../eval.schema.json
id: shop

matrix:
  repeats: 3
  maxCostUsd: 3
  maxTrialCostUsd: 0.05
  targets:
    - id: good
      command: node "$PROBE_SUITE_DIR/solve.mjs" good
    - id: flaky
      command: node "$PROBE_SUITE_DIR/solve.mjs" flaky
    - id: wrong
      command: node "$PROBE_SUITE_DIR/solve.mjs" wrong

tasks:
  - id: refund
    prompt: Refunds are allowed up to and including day 30. Fix refundable.
    workspace: &shop
      path: fixtures/shop
    verify: &checks
      hidden: hidden
      commands: [node check.mjs]
      assertions:
        - { metric: patch.filesChanged, op: eq, value: 1 }
  - id: shipping
    prompt: Shipping is free from 5000 cents. Fix shipping.
    workspace: *shop
    verify: *checks
  - id: tax
    prompt: Tax rounds to the nearest cent. Fix withTax.
    workspace: *shop
    verify: *checks
  - id: coupon
    prompt: A coupon never makes the price negative. Fix lessCoupon.
    workspace: *shop
    verify: *checks
  - id: cheapest
    prompt: cheapest([1000, 200]) must be 200. Fix it.
    workspace: *shop
    verify: *checks
  - id: total
    prompt: The total of an empty basket is 0. Fix total.
    workspace: *shop
    verify: *checks

thresholds:
  - { metric: passRate, op: gte, value: 0.8 }
