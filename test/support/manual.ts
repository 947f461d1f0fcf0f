import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type Result, ROOT } from "./tenure.ts";

// A page's `console` blocks are a test. A line that starts with a prompt, such as `$` or `trainer$`, is a command.
// It must exit 0, or as its comment `# exits N` says. Each line below it must be printed, in any order.
// Ids, durations, times with their positions, pids, spacing and the prompts' user names may differ,
// and `…` stands for anything.

export interface Exchange {
  user: string;
  command: string;
  shown: string[];
}

const PROMPT = /^(\w*)[$#] (.*)$/;
const ID = /\b[0-9a-f]{8}\b/g;

export const manualPage = (name: string) => readFileSync(join(ROOT, "docs", name), "utf8");

export function exchangesIn(page: string): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const [, block = ""] of page.matchAll(/^```console\n(.*?)^```$/gms)) {
    for (const line of block.split("\n").filter(Boolean)) {
      const [, user, command] = PROMPT.exec(line) ?? [];
      if (user !== undefined && command !== undefined) exchanges.push({ user, command, shown: [] });
      else exchanges.at(-1)?.shown.push(line);
    }
  }
  return exchanges;
}

function patternFor(line: string, users: string[]): RegExp {
  const source = line
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\b\d+(ms|s|m|h)\b/g, "\\d+\\w+(?: \\d+\\w)?")
    .replace(/(?:^\d+ +)?\d{4}-\d\d-\d\dT[\d:]{8}Z/g, (cited) => (cited.includes(" ") ? "\\d+ \\S+Z" : "\\S+Z"))
    .replace(/\b\d+ GPU-seconds/g, "\\S+ GPU-\\w+")
    .replace(/\bpid \d+/g, "pid \\d+")
    .replace(ID, "([0-9a-f]{8})")
    .replace(/\w+/g, (word) => (users.includes(word) ? "\\S+" : word))
    .replace(/ +/g, " +")
    .replaceAll("…", ".*");
  return new RegExp(`^ *${source} *$`, "m");
}

/** Runs a page's commands in turn. An id that the page shows in output stands for the real one in later commands. */
export async function runManual(page: string, shell: (user: string, command: string) => Promise<Result>) {
  const exchanges = exchangesIn(page);
  const users = exchanges.map(({ user }) => user);
  const ids = new Map<string, string>();
  expect(exchanges).not.toEqual([]);
  for (const { user, command, shown } of exchanges) {
    const typed = command.replace(ID, (id) => ids.get(id) ?? id);
    const { code, stdout, stderr } = await shell(user, typed);
    const printed = `${stdout}\n${stderr}`;
    expect(code, `${command}\n${printed}`).toBe(Number(/# exits (\d+)$/.exec(command)?.[1] ?? 0));
    for (const line of shown) {
      const match = patternFor(line, users).exec(printed);
      expect(match, `${command} should print:\n${line}\nbut printed:\n${printed}`).not.toBeNull();
      for (const [index, id] of (line.match(ID) ?? []).entries()) ids.set(id, match?.[index + 1] ?? id);
    }
  }
}
