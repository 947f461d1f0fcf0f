import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fakeNvidiaSmi } from "../support/nvidia-smi.ts";
import { COMMAND, newUser, ROOT, start } from "../support/tenure.ts";

/** A user on the host `box`, which has four GPUs, with a shell that has `tenure` and the manual's examples at hand. */
export function userAtShell() {
  const user = newUser({ ...fakeNvidiaSmi([{}, {}, {}, {}]).env, TENURE_HOST: "box" });
  const bin = join(user.folder, "bin");
  mkdirSync(bin);
  symlinkSync(COMMAND, join(bin, "tenure"));
  symlinkSync(join(ROOT, "docs"), join(user.folder, "docs"));
  const env = { ...user.env, PATH: [bin, user.env.PATH, dirname(process.execPath)].join(":") };
  return { ...user, shell: (command: string) => start("sh", ["-c", command], { cwd: user.folder, env }).done };
}
