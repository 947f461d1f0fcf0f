import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { KeptResults } from "@tenure/contracts";

const SUFFIX = ".json";

function orElse<A>(work: () => A, otherwise: A): A {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

/** `folder` is asked each time, because a store has no id until it is founded. */
export function keptResultsIn(folder: () => string): KeptResults {
  const pathOf = (stream: string): string => join(folder(), stream + SUFFIX);
  function keep(stream: string, result: unknown): true {
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    const draft = `${pathOf(stream)}.${process.pid}`;
    writeFileSync(draft, JSON.stringify(result), { mode: 0o600, flush: true });
    renameSync(draft, pathOf(stream));
    return true;
  }
  return {
    keep: (stream, result) => orElse(() => keep(stream, result), false),
    streams: () =>
      orElse(() => (existsSync(folder()) ? readdirSync(folder()) : []), []).flatMap((name) =>
        name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : [],
      ),
    read: (stream) => orElse(() => JSON.parse(readFileSync(pathOf(stream), "utf8")), undefined),
    drop: (stream) => orElse(() => rmSync(pathOf(stream)), undefined),
  };
}
