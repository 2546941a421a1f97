import { expect, it } from "vitest";
import { createUpgradeJson, formatUpgradeSummary } from "../../../../src/core/report/harness/upgrade.ts";
import { createTerminalStyle } from "../../../../src/core/text/format.ts";
import { InMemoryProject } from "../../harness/in-memory-project.ts";

const options = { dryRun: false, diff: false, preservedIn: ".probe/preserved/1" };
const plainStyle = createTerminalStyle(false);

it("formatUpgradeSummary lists changed, kept, preserved and conflicted files, and the next steps", () => {
  const project = InMemoryProject.stamp({ files: { a: "a\n", "my b": "b\n", c: "c\n", d: "d\n", "qa/run": "r\n" } });
  project.edit({ "my b": "mine\n", c: "mine\n", "qa/run": "mine\n" });
  const next = { version: "2.0.0", files: { a: "A\n", "my b": "B\n", e: "d\n", "qa/run": "r\n" } };
  const plan = project.upgrade(next);
  expect(formatUpgradeSummary(plan, options, plainStyle)).toMatchInlineSnapshot(`
    "Upgraded service from 1.0.0 to 2.0.0: 2 applied, 1 conflicted, 1 orphaned, 1 region-patched.

    Changed
      applied          a
      applied          e (was d)

    Kept as you have them
      orphaned         c: the template dropped it, and it is yours now

    Your edits to the region are saved in .probe/preserved/1, as PATH.yours and PATH.patch
      region-patched   qa/run

    Conflicts
      my b: you and the template changed the same or adjacent lines; the template's is my b.probe-new

    Edit each conflicted file, then mark it as resolved: probe harness resolve "my b"
    With --ours it keeps your file, and with --theirs it takes the template's.
    Saved edits are not applied again. To keep one, make it in the template.
    Commit the changes, and .probe with them, or go back with: probe harness undo
    "
  `);
  expect(createUpgradeJson(plan, options)).toMatchObject({
    conflicts: ["my b"],
    preserved: ["qa/run"],
    preservedIn: ".probe/preserved/1",
    files: expect.arrayContaining([{ path: "e", bucket: "applied", from: "d" }]),
  });
  project.resolve("my b");
  expect(formatUpgradeSummary(project.upgrade(next), options, plainStyle)).toBe("Up to date with service 2.0.0.\n");
});

it("formatUpgradeSummary prints a diff without secrets, binary content or control characters", () => {
  const secret = { tokens: { KEY: { secret: true } }, values: { KEY: "hunter2" } };
  const project = InMemoryProject.stamp({ ...secret, files: { a: "a\n", k: "__KEY__\n", l: "l=__KEY__\n" } }).edit({
    l: "mine\n",
  });
  const plan = project.upgrade({
    ...secret,
    files: { a: "\xc3\xa9\x1b[2J\n", b: "\0raw", k: "__KEY__\nk\n", l: "L=__KEY__\n" },
  });
  const text = formatUpgradeSummary(plan, { ...options, dryRun: true, diff: true }, plainStyle);
  expect(text).toContain("-a\n+é\\u001b[2J\n");
  expect(text).toContain("Nothing was written.");
  expect(text + JSON.stringify(createUpgradeJson(plan, options))).not.toMatch(/hunter2|raw/);
});
