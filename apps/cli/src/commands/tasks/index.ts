import { type Command, Option } from "commander";
import {
  asQuery,
  atOption,
  duration,
  integer,
  list,
  positiveCount,
  positiveDuration,
  withJson,
} from "../../shell/flags.ts";
import { lazily } from "../../shell/handler.ts";

const asDriver = (command: Command): Command =>
  withJson(command)
    .option("--detach", "queue it with this shell's environment, and return at once")
    .option("--wait <duration>", "give up after a step has waited this long for units (default: never)", duration)
    .option("-q, --quiet", "print neither progress nor the steps' output");

const withSelection = (command: Command): Command =>
  command
    .option("--user <name>", "only this user's tasks; repeatable", list)
    .option("--state <state>", "only tasks in this state, such as waiting or running; repeatable", list);

const REQUEST_ID = [
  "--request-id <text>",
  "makes the command safe to repeat: with the same text it does nothing more",
] as const;

export function addTaskCommands(program: Command): void {
  program.commandsGroup("Workflows and tasks:");

  asDriver(program.command("submit"))
    .description("run a workflow file")
    .argument("<workflow>", "a YAML or JSON file")
    .option("--after <task>", "start once this task is Done; repeatable", list)
    .option("--name <name>", "what to call the task (default: the workflow's name)")
    .option("--priority <n>", "higher goes first in the queue (default: 0)", integer)
    .option(...REQUEST_ID)
    .action(lazily(() => import("./start.ts"), "submit"));

  withSelection(asQuery(program.command("tasks")))
    .description("list the tasks, or show one with its steps, attempts and rewinds")
    .argument("[task...]")
    .option("--limit <n>", "only the latest n (default: the live ones and 20 more; with --json, all)", positiveCount)
    .action(lazily(() => import("./show.ts"), "showTasks"));

  program
    .command("logs")
    .description("print what a task's jobs have printed")
    .argument("<task>")
    .addOption(new Option("-f, --follow", "go on until the task comes to rest").conflicts("at"))
    .option("--step <name>", "only one attempt of this step (default: its latest)")
    .option("--attempt <n>", "only this attempt, counted from 1 for each step", positiveCount)
    .addOption(atOption())
    .action(lazily(() => import("./logs.ts"), "showLogs"));

  withJson(program.command("wait"))
    .description("return when the tasks have ended; for one command, with its exit code")
    .argument("<task...>")
    .action(lazily(() => import("./wait.ts"), "wait"));

  withSelection(withJson(program.command("cancel")))
    .description("stop tasks and their children, and release their units; --state alone means yours")
    .argument("[task...]")
    .option("--reason <text>", "for the record")
    .action(lazily(() => import("./end.ts"), "cancel"));

  withJson(program.command("update"))
    .description("change a waiting or running task, within its user's limits")
    .argument("<task>")
    .option("--priority <n>", "higher goes first in the queue", integer)
    .option("--time-limit <duration>", "for its current step, counted from the step's start", positiveDuration)
    .action(lazily(() => import("./update.ts"), "update"));

  asDriver(program.command("retry"))
    .description("go on from the first step that is not done")
    .argument("<task>")
    .option("--take-over", "replace an owner that is still alive")
    .option("--force", "run a step whose result is unknown again, and skip compensations that are due")
    .addOption(new Option("--assume-done", "count a step whose result is unknown as done").conflicts("force"))
    .action(lazily(() => import("./start.ts"), "retry"));

  withJson(program.command("rewind"))
    .description("take a task back to just before a step, running compensations")
    .argument("<task>")
    .requiredOption("--to <step>", "the step that is to run next")
    .option("--dry-run", "say what it would do")
    .option("--force", "let side-effecting steps that have no compensation run again")
    .option(...REQUEST_ID)
    .action(lazily(() => import("./rewind.ts"), "rewind"));

  withJson(program.command("delete"))
    .description("cancel a task and hide it, with its children; the log keeps their events")
    .argument("<task>")
    .action(lazily(() => import("./end.ts"), "remove"));

  withJson(program.command("erase"))
    .description("remove an ended task's or run's text for good, with its children's; scores and costs remain")
    .argument("<task>")
    .action(lazily(() => import("./erase.ts"), "erase"));
}
