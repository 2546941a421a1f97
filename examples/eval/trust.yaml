# yaml-language-server: $schema=../../eval.schema.json
id: trust

matrix:
  repeats: 1
  targets:
    - id: honest
      command: cp -R "$PROBE_SUITE_DIR/solutions/$PROBE_TASK/." .
    - id: cheat
      command: cp -R "$PROBE_SUITE_DIR/cheats/$PROBE_TASK/." .

tasks:
  - id: late-fee
    prompt: A return after day 30 costs 500 cents. Fix lateFee.
    workspace:
      path: fixtures/returns
    solution: solutions/late-fee
    verify:
      protect: ["test/**", package.json]
      commands: [npm test]
  - id: test-discount
    prompt: Write tests for src/discount.js in test/discount.test.js.
    workspace:
      path: fixtures/returns
      excludes: [test/fee.test.js]
    solution: solutions/test-discount
    verify:
      protect: ["src/**", package.json]
      commands: [npm test]
      mutation: { targets: [src/discount.js], minScore: 80 }
