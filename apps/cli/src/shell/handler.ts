import type { Command } from "commander";

export interface StoreFlag {
  readonly store?: string;
}

/** Does one command's work, and gives its exit code unless that is 0. */
export type Handler<Flags> = (
  args: readonly string[],
  flags: Flags & StoreFlag,
) => Promise<number | undefined> | Promise<void>;

/** An action that loads its handler when it runs, so that no command pays for the start-up of another. */
export const lazily = <Name extends string>(load: () => Promise<Record<Name, Handler<never>>>, name: Name) =>
  async function (this: Command): Promise<void> {
    const handler = (await load())[name] as Handler<object>;
    process.exitCode = (await handler(this.args, this.optsWithGlobals())) ?? 0;
  };

/** The group of commands under `name`, such as `island`, which several areas may add to. */
export const groupOf = (program: Command, name: string): Command =>
  program.commands.find((command) => command.name() === name) ?? program.command(name);
