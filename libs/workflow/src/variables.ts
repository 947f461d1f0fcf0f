import { secretsInCommand, secretValuesInOutput } from "@tenure/contracts";
import { actionOf, type TaskSpec } from "./task/spec.ts";
import type { StepResult } from "./task/state.ts";

// Items, parameters and outputs reach a command only through its environment, so that no shell ever parses them.

export type Variables = Readonly<Record<string, string>>;

const inCapitals = (name: string): string => name.toUpperCase().replace(/\W/g, "_");

export const outputVariable = (step: string): string => `TENURE_OUTPUT_${inCapitals(step)}`;

export const parameterVariable = (parameter: string): string => `TENURE_ITEM_${inCapitals(parameter)}`;

/** The secrets in the task's variables, and in its steps' commands, `env` and parameters. */
export const secretsOf = ({ steps, variables = {}, item = "" }: TaskSpec): string[] => [
  ...secretValuesInOutput(variables),
  ...secretsInCommand([item]),
  ...steps.flatMap((step) => {
    const { env = {}, run = [], compensate = [] } = actionOf(step);
    const inVariables = [env, ...(step.fanOut?.parameters ?? [])].flatMap(secretValuesInOutput);
    return [...inVariables, ...[run, compensate].flatMap(secretsInCommand)];
  }),
];

/** What a step is told of the task's item and secret variables, and of the steps that left `results`. */
export const inputsOf = ({ steps, item, variables }: TaskSpec, results: readonly StepResult[]): Variables => ({
  ...variables,
  ...Object.fromEntries(results.map(({ output = "" }, index) => [outputVariable(steps[index]?.name ?? ""), output])),
  ...(item !== undefined && { TENURE_ITEM: item }),
});
