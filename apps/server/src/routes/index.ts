import type * as t from "io-ts";
import { FLEET_ROUTES } from "./fleet.ts";
import { LOG_ROUTES } from "./log.ts";
import { PROJECTION_ROUTES } from "./projections.ts";
import { RUN_ROUTES } from "./runs.ts";
import { TASK_ROUTES } from "./tasks.ts";

/** Where a command has the same name, the answer is what it prints with `--json`. */
export const ROUTES = { ...FLEET_ROUTES, ...TASK_ROUTES, ...RUN_ROUTES, ...LOG_ROUTES, ...PROJECTION_ROUTES };

export type Answers = { [Path in keyof typeof ROUTES]: t.TypeOf<(typeof ROUTES)[Path]["answer"]> };
