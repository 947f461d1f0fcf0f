import { spawnSync } from "node:child_process";
import { userInfo } from "node:os";

const names = new Map<number, string>();

function lookUp(uid: number): string {
  try {
    if (uid === process.geteuid?.()) return userInfo().username;
  } catch {
    // A container may run under a uid that has no account.
    return "";
  }
  // `id` also knows directory users, which /etc/passwd does not.
  return spawnSync("id", ["-nu", String(uid)], { encoding: "utf8", timeout: 1000 }).stdout?.trim() ?? "";
}

/** The account's name, or the number if it has none. */
export function userName(uid: number): string {
  const name = names.get(uid) ?? (lookUp(uid) || String(uid));
  names.set(uid, name);
  return name;
}
