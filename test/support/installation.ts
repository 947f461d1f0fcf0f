import { chmodSync, cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { ROOT } from "./tenure.ts";

/**
 * Node and the checkout may lie under a home folder that other users cannot enter. For the tests of one group, this
 * copies both to where anyone can, and gives a way to ask for the folder that holds `node` and `tenure`.
 */
export function installationForEveryone(): () => string {
  let folder = "";
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "tenure-"));
    chmodSync(folder, 0o755);
    for (const part of ["bin", "dist", "package.json"]) {
      cpSync(join(ROOT, part), join(folder, part), { recursive: true, dereference: true });
    }
    cpSync(process.execPath, join(folder, "node"), { dereference: true });
    chmodSync(join(folder, "bin/tenure.js"), 0o755);
    symlinkSync("bin/tenure.js", join(folder, "tenure"));
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return () => folder;
}
