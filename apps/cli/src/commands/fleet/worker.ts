import { serveHost, type WorkerFlags } from "@tenure/worker";
import type { Handler } from "../../shell/handler.ts";
import { say } from "../../shell/output.ts";
import { withRuntime } from "../../shell/session.ts";

export const worker: Handler<WorkerFlags> = (_, flags) =>
  withRuntime(flags, (runtime) => serveHost(runtime, flags, say));
