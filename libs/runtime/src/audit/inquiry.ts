import { Chronicle, iso, type Observation, type Scene, type Vantage } from "@tenure/audit";
import type { Moment, View } from "@tenure/log";
import { taskAggregate } from "@tenure/workflow";
import { type Context, fleetAt, fleetOf, liveClaims, liveTasks } from "../core/index.ts";

export async function sceneOf(view: View): Promise<Scene> {
  const tasks = new Map(liveTasks(view));
  const scene = { ...fleetOf(view), position: view.position, time: view.recordedAt, tasks };
  for (const { claim } of liveClaims(view)) {
    const ended =
      claim.task === undefined || tasks.has(claim.task) ? undefined : await view.state(taskAggregate, claim.task);
    if (claim.task && ended) tasks.set(claim.task, ended);
  }
  return scene;
}

function observe({ machine }: Context, view: View): Map<string, Observation> {
  const dead = liveClaims(view).filter(
    ({ claim }) => claim.heldUntil === undefined && machine.presenceOf(claim.holder) === "gone",
  );
  return new Map(dead.map(({ claim }) => [claim.claim, { kind: "holder-gone" }]));
}

type Dated<Body> = Body & { time: string };

/** One question about the fleet, at one moment. */
export class Inquiry {
  private constructor(
    readonly view: View,
    /** Rests on the log alone. Its time is that of the latest record, unless a time was asked for. */
    readonly logged: Vantage,
    /** Only for a question about the present. */
    private readonly live: Vantage | undefined,
  ) {}

  static async open(context: Context, at: Moment | undefined): Promise<Inquiry> {
    const view = await fleetAt(context, at);
    const { position, recordedAt } = view;
    const present = Math.max(context.clock.now(), recordedAt);
    const now = at && "time" in at ? Math.max(recordedAt, Math.min(at.time, present)) : recordedAt;
    const live = at ? undefined : { position, now: present, observations: observe(context, view) };
    return new Inquiry(view, { position, now, observations: new Map() }, live);
  }

  answer<Body>(tell: (vantage: Vantage) => Body): Dated<Body> & { position: string; observed?: Dated<Body> } {
    const dated = (vantage: Vantage): Dated<Body> => ({ time: iso(vantage.now), ...tell(vantage) });
    const logged = { position: String(this.logged.position), ...dated(this.logged) };
    return this.live ? { ...logged, observed: dated(this.live) } : logged;
  }
}

/** A chronicle that starts where `view` is, and takes whatever the view moves over. */
export async function chronicleOn(view: View, earmarkGrainMs?: number): Promise<Chronicle> {
  const chronicle = new Chronicle(await sceneOf(view), earmarkGrainMs);
  view.listen((verdict) => verdict.kind === "accepted" && chronicle.take(verdict));
  return chronicle;
}
