import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { uptime } from "node:os";
import { text } from "node:stream/consumers";
import type { Survivor } from "@tenure/contracts";
import type { Sighting } from "./machine.ts";
import type { GuardOccupant } from "./processes/members.ts";

// A container is a child of its engine's daemon, so it has neither the job's cgroup nor its marks.

const TIMEOUT_MS = 3000;
const MS_PER_TICK = 10;

/** The part of the Docker Engine API's answer to an inspection that is read here. */
interface Container {
  readonly Id: string;
  readonly Name: string;
  readonly State: { readonly Pid: number; readonly StartedAt: string };
  readonly Config: { readonly Env: readonly string[] | null; readonly Labels: Record<string, string> | null };
  readonly HostConfig: { readonly DeviceRequests?: readonly { readonly DeviceIDs: readonly string[] | null }[] | null };
}

function engineSocket(): string | undefined {
  const [, path] = /^unix:\/\/(.+)/.exec(process.env.DOCKER_HOST || "unix:///var/run/docker.sock") ?? [];
  return path && existsSync(path) ? path : undefined;
}

/** Undefined if the engine refuses, as it does a user who could not have started a container either. */
async function call<A>(socketPath: string, method: string, path: string, waitMs = 0): Promise<A | undefined> {
  // Few commands need it, and it is slow to load.
  const { request } = await import("node:http");
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS + waitMs);
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request({ socketPath, method, path, signal, agent: false }, resolve).on("error", reject).end(),
    );
    const body = await text(response);
    return response.statusCode === 200 ? JSON.parse(body) : undefined;
  } catch {
    return undefined;
  }
}

const bearsClaim = ({ Config }: Container, { grant }: GuardOccupant): boolean =>
  grant !== undefined &&
  (Config.Labels?.["tenure.claim"] === grant.claim || (Config.Env ?? []).includes(`TENURE_CLAIM=${grant.claim}`));

/** It was started during the job and given one of its GPUs by name, which is no proof that the job started it. */
function hasItsGpus({ Config, HostConfig, State }: Container, { grant, process: job }: GuardOccupant): boolean {
  const jobStartedAt = Date.now() - uptime() * 1000 + Number(job.started) * MS_PER_TICK;
  const named = [
    ...(HostConfig.DeviceRequests ?? []).flatMap(({ DeviceIDs }) => DeviceIDs ?? []),
    ...(Config.Env ?? []).filter((variable) => /^(NVIDIA|ROCR)_VISIBLE_DEVICES=/.test(variable)),
  ].flatMap((list) => list.replace(/.*=/, "").split(","));
  return Date.parse(State.StartedAt) >= jobStartedAt && named.some((gpu) => grant?.gpus.includes(gpu));
}

async function containersOf(socket: string, job: GuardOccupant): Promise<Container[]> {
  const running = (await call<Pick<Container, "Id">[]>(socket, "GET", "/containers/json")) ?? [];
  const inspected = await Promise.all(
    running.map(({ Id }) => call<Container>(socket, "GET", `/containers/${Id}/json`)),
  );
  return inspected.flatMap((each) => (each?.State.Pid && (bearsClaim(each, job) || hasItsGpus(each, job)) ? each : []));
}

const survivorOf = ({ Name, State }: Container): Survivor => ({
  pid: State.Pid,
  user: "docker",
  name: `container ${Name.replace(/^\//, "")}`,
});

/** Looks for containers that hold a job's units. With `graceMs`, it first stops those that bear the job's claim. */
export async function lookForContainers(job: GuardOccupant, graceMs?: number): Promise<Sighting> {
  const socket = job.grant && engineSocket();
  let found = socket ? await containersOf(socket, job) : [];
  const own = found.filter((each) => bearsClaim(each, job));
  if (socket && graceMs !== undefined && own.length > 0) {
    const stop = ({ Id }: Container): Promise<unknown> =>
      call(socket, "POST", `/containers/${Id}/stop?t=${Math.ceil(graceMs / 1000)}`, graceMs);
    await Promise.all(own.map(stop));
    const running = await call<Pick<Container, "Id">[]>(socket, "GET", "/containers/json");
    found = found.filter(({ Id }) => running?.some((each) => each.Id === Id) ?? true);
  }
  return found.length > 0 ? { kind: "alive", survivors: found.map(survivorOf) } : { kind: "gone" };
}
