import { parseDuration, TenureError } from "@tenure/contracts";
import { nvidiaSmi } from "@tenure/host";
import * as E from "fp-ts/lib/Either.js";
import type { GpuAccess } from "../core/index.ts";
import type { Environment } from "./home.ts";
import type { Settings } from "./settings.ts";

function positiveMs(setting: string, text: string): number {
  const parsed = parseDuration(text);
  if (E.isRight(parsed) && parsed.right > 0) return parsed.right;
  throw new TenureError("input", `${setting}: ${E.isLeft(parsed) ? parsed.left : "It must be longer than 0."}`);
}

/** A variable wins over a setting. */
export function gpuAccessFrom(env: Environment, settings: Settings): GpuAccess {
  const ids = (env.TENURE_GPU_IDS || settings.gpuIds || "index").trim().toLowerCase();
  if (ids !== "index" && ids !== "uuid") {
    throw new TenureError("input", `TENURE_GPU_IDS or gpuIds must be "index" or "uuid", not "${ids}".`);
  }
  const timeoutMs = positiveMs(
    "TENURE_GPU_TIMEOUT or gpuTimeout",
    env.TENURE_GPU_TIMEOUT || settings.gpuTimeout || "10s",
  );
  const pollMs = positiveMs("TENURE_GPU_POLL or gpuPoll", env.TENURE_GPU_POLL || settings.gpuPoll || "3s");
  return { probe: nvidiaSmi(env, timeoutMs), pollMs, byUuid: ids === "uuid" };
}
