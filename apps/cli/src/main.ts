import { createProgram } from "./program.ts";
import { EXIT, exitAfterOutput, reportFailure } from "./shell/exit.ts";

process.on("uncaughtException", (thrown) => exitAfterOutput(reportFailure(thrown)));

try {
  await createProgram().parseAsync();
  exitAfterOutput(Number(process.exitCode ?? EXIT.ok));
} catch (thrown) {
  exitAfterOutput(reportFailure(thrown));
}
