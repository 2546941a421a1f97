import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { REPOSITORY_ROOT } from "./repository.ts";

/**
 * Returns the `node_modules` directory of the package `test/runners/<name>`, installing it once for each version of its
 * lockfile. Test files call this concurrently, so each installs into its own directory and the first rename wins.
 */
export function installRunner(name: string): string {
  const packageDirectory = path.join(REPOSITORY_ROOT, "test/runners", name);
  const lockfile = fs.readFileSync(path.join(packageDirectory, "package-lock.json"));
  const installDirectory = path.join(
    packageDirectory,
    ".installed",
    createHash("sha256").update(lockfile).digest("hex").slice(0, 12),
  );
  if (!fs.existsSync(installDirectory)) {
    const stagingDirectory = `${installDirectory}.${process.pid}`;
    try {
      for (const file of ["package.json", "package-lock.json"]) {
        fs.cpSync(path.join(packageDirectory, file), path.join(stagingDirectory, file));
      }
      execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", { cwd: stagingDirectory, stdio: "pipe" });
      fs.renameSync(stagingDirectory, installDirectory);
    } catch (error) {
      if (!fs.existsSync(installDirectory)) throw error;
    } finally {
      fs.rmSync(stagingDirectory, { recursive: true, force: true });
    }
  }
  return path.join(installDirectory, "node_modules");
}
