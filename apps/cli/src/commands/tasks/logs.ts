import { printable, shortId, TenureError } from "@tenure/contracts";
import { resolveTask, sourceOfAttempt, type WhichAttempt } from "@tenure/projections";
import { findTask, fleetAt, historyOfTask, readingAt, readLogs } from "@tenure/queries";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { say, write } from "../../shell/output.ts";
import { momentOf, withReader } from "../../shell/session.ts";

/** Carriage returns and colours are what progress bars are made of, and can do no harm. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is about control characters.
const HARMLESS = /(\r|\u001b\[[\d;]*m)/;

const forTerminal = (text: string): string =>
  text
    .split(HARMLESS)
    .map((part, index) => (index % 2 === 0 ? printable(part) : part))
    .join("");

export const showLogs: Handler<QueryFlags & WhichAttempt & { readonly follow?: boolean }> = ([typed = ""], flags) =>
  withReader(flags, async (reader) => {
    const at = momentOf(flags);
    const fleet = await fleetAt(reader, at);
    const { id, task } = at ? resolveTask(fleet, reader.log.key, typed) : await findTask(reader, typed);
    if (reader.log.erasures.has(id)) return say(`The output of task ${shortId(id)} was erased.`);
    const isOfOne = flags.step !== undefined || flags.attempt !== undefined;
    if (isOfOne && task.spec.kind === "eval")
      throw new TenureError("input", "A run's output is its servers'. Name one of those tasks.");
    const source = isOfOne ? sourceOfAttempt(await historyOfTask(reader, id, fleet.position), flags) : undefined;
    if (isOfOne && !source) {
      throw new TenureError("input", `There is no such attempt. \`tenure tasks ${shortId(id)}\` lists them.`);
    }
    const reading = {
      ...readingAt(reader.home, fleet, at),
      source,
      follow: flags.follow ? reader.log.closed : undefined,
    };
    if (flags.follow) await (await import("@tenure/worker")).ensureRunner(reader, say);
    const decoder = new TextDecoder();
    let isEmpty = true;
    for await (const chunk of readLogs(reader, id, task, reading)) {
      isEmpty = false;
      if (!(await write(process.stdout.isTTY ? forTerminal(decoder.decode(chunk, { stream: true })) : chunk))) return;
    }
    if (!isEmpty) return;
    const isKeptElsewhere = !task.detached && (task.spec.kind === "command" || task.submitter.key !== reader.log.key);
    const where = isKeptElsewhere
      ? ` It ran in the foreground, so that went to ${task.submitter.name}'s terminal.`
      : "";
    say(`Task ${shortId(id)} has no output here.${where}`);
  });
