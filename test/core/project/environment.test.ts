import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTestProcessEnvironment } from "../../../src/core/project/environment.ts";

const options = { home: "/home", tmp: "/tmp", bins: ["/bins"], delimiter: ":" };

test("createTestProcessEnvironment forwards a variable only if its name is allow-listed or passed", async () => {
  const allowed = ["TZ", "LC_ALL"];
  const replaced = ["HOME", "CI", "https_proxy", "TMPDIR"];
  const unlisted = ["API_TOKEN", "GIT_DIR", "MY_PATH", "NODE_OPTIONS"];
  const names = fc.subarray([...allowed, ...replaced, ...unlisted]);
  await fc.assert(
    fc.property(names, names, (definedNames, passed) => {
      const parentEnv = Object.fromEntries(definedNames.map((name) => [name, `outer ${name}`]));
      const { env, withheld, secrets } = createTestProcessEnvironment(parentEnv, passed, options);
      for (const name of definedNames)
        expect(env[name] === parentEnv[name]).toBe(allowed.includes(name) || passed.includes(name));
      expect(withheld).toEqual(definedNames.filter((name) => unlisted.includes(name) && !passed.includes(name)));
      expect(secrets).toEqual(definedNames.filter((name) => passed.includes(name)).map((name) => parentEnv[name]));
    }),
  );
});

test("createTestProcessEnvironment sets CI, private directories, PATH and a proxy that excludes loopback", () => {
  expect(createTestProcessEnvironment({ Path: "/usr/bin" }, [], options).env).toMatchObject({
    CI: "1",
    HOME: "/home",
    TMPDIR: "/tmp",
    Path: "/bins:/usr/bin",
    https_proxy: "http://127.0.0.1:9",
    NO_PROXY: expect.stringContaining("localhost"),
  });
});
