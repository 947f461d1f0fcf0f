import { formatDuration, plural, shortId } from "@tenure/contracts";
import type { Progress } from "@tenure/eval-runner";
import type { ProviderLimit } from "@tenure/evals/limiter";
import { doneOf } from "@tenure/evals/runs";
import { dollars, grouped } from "@tenure/reports";
import { paint, say } from "../../shell/output.ts";
import { oneLine } from "../../shell/table.ts";
import { replicaLines } from "./replica-lines.ts";

const REDRAW_MS = 100;
/** Away from a terminal, a line now and then shows that the run is alive. */
const LINE_EVERY_MS = 30_000;
const BAR_WIDTH = 28;
const MOST_PROVIDERS = 8;
const MOST_REPLICAS = 10;

const NO_WRAP = "\x1b[?7l";
const WRAP = "\x1b[?7h";

const colour: typeof paint = (style, text) => paint(style, text, process.stderr);

function bar({ cases, passed, failed, pending }: Progress): string {
  const cells = (count: number): number => Math.floor((BAR_WIDTH * count) / cases);
  const [green, red, filled] = [cells(passed), cells(passed + failed), cells(cases - pending)];
  return [
    colour("green", "█".repeat(green)),
    colour("red", "█".repeat(red - green)),
    colour("yellow", "█".repeat(filled - red)),
    colour("dim", "░".repeat(BAR_WIDTH - filled)),
  ].join("");
}

function tally(progress: Progress): string {
  const { cases, passed, failed, errored, spentUsd } = progress;
  const counts = [`${grouped(passed)} passed`, `${grouped(failed)} failed`];
  if (errored > 0) counts.push(`${grouped(errored)} errored`);
  if (spentUsd > 0) counts.push(dollars(spentUsd));
  return `${grouped(doneOf(progress))}/${grouped(cases)}  ${counts.join(", ")}`;
}

function providerLine(
  { provider, limit, isAutomatic, inFlight, perSecond, pausedForMs }: ProviderLimit,
  width: number,
): string {
  const facts = [`limit ${grouped(limit)}${isAutomatic ? " (auto)" : ""}`, `${grouped(inFlight)} in flight`];
  if (perSecond !== undefined) facts.push(`paced to ${Number(perSecond.toPrecision(2))}/s`);
  if (pausedForMs > 0) facts.push(colour("yellow", `paused for ${formatDuration(pausedForMs)}`));
  return `  ${oneLine(provider, width).padEnd(width)}  ${colour("dim", facts.join(", "))}`;
}

/** On a terminal, a bar with each provider's limit under it, redrawn in place. */
export class ProgressDisplay {
  private timer: NodeJS.Timeout | undefined;
  private linesShown = 0;

  start(run: string, progress: () => Progress): void {
    const first = progress();
    const startedAt = performance.now();
    const left = first.pending < first.cases ? `, ${grouped(first.pending + first.errored)} left` : "";
    say(`run ${shortId(run)}: ${plural(first.cases, "case")}${left}`);

    const outlook = ({ pending, stopped }: Progress): string => {
      // A stopped target's cases will not be run, so the pace so far foretells nothing.
      if (stopped.length > 0) return `  ${plural(stopped.length, "target")} stopped`;
      const [done, elapsedMs] = [first.pending - pending, performance.now() - startedAt];
      if (done <= 0 || pending === 0 || elapsedMs < 2000) return "";
      return `  about ${formatDuration(Math.max(1000, (elapsedMs * pending) / done))} left`;
    };
    const show = (): void => {
      const now = progress();
      if (process.stderr.isTTY) this.draw(now, outlook(now));
      else say(tally(now) + outlook(now));
    };
    this.timer = setInterval(show, process.stderr.isTTY ? REDRAW_MS : LINE_EVERY_MS);
    if (process.stderr.isTTY) show();
  }

  say(message: string): void {
    this.show([]);
    say(message);
  }

  stop(): void {
    clearInterval(this.timer);
    this.show([]);
  }

  private draw(progress: Progress, outlook: string): void {
    const providers = progress.providers
      .filter(({ servers }) => servers > 0)
      .slice(0, Math.min(MOST_PROVIDERS, (process.stderr.rows || 24) - 2));
    const width = Math.min(BAR_WIDTH - 2, Math.max(...providers.map(({ provider }) => provider.length)));
    const head = `${bar(progress)}  ${tally(progress)}${colour("dim", outlook)}`;
    const room = Math.min(MOST_REPLICAS, (process.stderr.rows || 24) - 2 - providers.length);
    const replicas = replicaLines(progress.replicas, room).map((line) => `  ${colour("dim", line)}`);
    this.show([head, ...providers.map((provider) => providerLine(provider, width)), ...replicas]);
  }

  /** A line that wrapped would throw the count of lines off, so a narrow terminal cuts it instead. */
  private show(lines: readonly string[]): void {
    if (lines.length === 0 && this.linesShown === 0) return;
    const erase = this.linesShown === 0 ? "" : `\x1b[${this.linesShown}A\r\x1b[J`;
    process.stderr.write(`${erase}${NO_WRAP}${lines.map((line) => `${line}\n`).join("")}${WRAP}`);
    this.linesShown = lines.length;
  }
}
