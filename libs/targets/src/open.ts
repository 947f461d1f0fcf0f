import { messageOf, TenureError } from "@tenure/contracts";
import type { Target } from "@tenure/evals/calls";
import type { TargetSpec } from "@tenure/evals/suite";
import { pipe } from "fp-ts/lib/function.js";
import * as TE from "fp-ts/lib/TaskEither.js";
import { openApi } from "./api/target.ts";
import { openCommand } from "./command.ts";
import { withImages } from "./images.ts";
import { loadFunction } from "./load.ts";
import { openModule } from "./module.ts";
import { FILES_PER_CALL, withinFileLimit } from "./open-files.ts";
import { openRecorded } from "./recorded.ts";
import type { Environment } from "./secrets.ts";

export interface TargetContext {
  /** Holds keys and proxy settings, and is what a command inherits. */
  readonly env: Environment;
  /** The suite's folder, where a command runs. */
  readonly folder: string;
  /** Where the server of a `serve` target listens. Open the target again for each start of its server. */
  readonly port?: number | undefined;
}

/** Makes a target ready to call, and contacts nothing yet. Ask `missingKey` first: here a missing key is an error. */
export function openTarget(spec: TargetSpec, { env, folder, port }: TargetContext): TE.TaskEither<TenureError, Target> {
  switch (spec.kind) {
    case "api":
      return TE.tryCatch(
        async () => withinFileLimit(withImages(await openApi(spec, env, port), folder), FILES_PER_CALL.api),
        (thrown) =>
          thrown instanceof TenureError
            ? thrown
            : new TenureError("input", `Cannot use ${spec.name}: ${messageOf(thrown)}`),
      );
    case "command":
      return TE.right(withinFileLimit(openCommand(spec, folder, env), FILES_PER_CALL.command));
    case "module":
      return pipe(
        loadFunction(spec),
        TE.map((answer) => openModule(spec, answer, env)),
      );
    case "recorded":
      return TE.right(openRecorded(spec));
  }
}
