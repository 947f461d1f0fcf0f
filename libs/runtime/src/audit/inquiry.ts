import { Chronicle, iso, type Observation, type Scene, type Vantage } from "@tenure/audit";
import type { Position } from "@tenure/contracts";
import type { Mark, Moment, View } from "@tenure/log";
import { taskAggregate } from "@tenure/workflow";
import { type Context, fleetAt, fleetOf, fleetProjection, liveClaims, liveTasks } from "../core/index.ts";
import { lateClaims } from "../fleet/late.ts";

async function sceneOf(view: View): Promise<Scene> {
  const tasks = new Map(liveTasks(view));
  const scene = { ...fleetOf(view), position: view.position, time: view.recordedAt, tasks };
  for (const { claim } of liveClaims(view)) {
    const ended =
      claim.task === undefined || tasks.has(claim.task) ? undefined : await view.state(taskAggregate, claim.task);
    if (claim.task && ended) tasks.set(claim.task, ended);
  }
  return scene;
}

async function observe(context: Context): Promise<Map<string, Observation>> {
  const dead = liveClaims(context.fleet).filter(
    ({ claim }) => claim.heldUntil === undefined && context.machine.presenceOf(claim.holder) === "gone",
  );
  const late = await lateClaims(context);
  return new Map<string, Observation>([
    ...late.map(({ claim, ...seen }) => [claim, { kind: "holder-silent", ...seen }] as const),
    ...dead.map(({ claim }) => [claim.claim, { kind: "holder-gone" }] as const),
  ]);
}

type Dated<Body> = Body & { time: string };

/** One question about the fleet, at one moment. */
export class Inquiry {
  private constructor(
    private readonly context: Context,
    /** It may move on while the question is answered. The scene does not. */
    readonly view: View,
    readonly scene: Scene,
    readonly mark: Mark,
    /** Rests on the log alone. Its time is that of the latest record, unless a time was asked for. */
    readonly logged: Vantage,
    /** Only for a question about the present. */
    private readonly live: Vantage | undefined,
  ) {}

  static async open(context: Context, at: Moment | undefined): Promise<Inquiry> {
    const view = await fleetAt(context, at);
    const { mark } = view;
    const scene = await sceneOf(view);
    const { position, time: recordedAt } = scene;
    const present = Math.max(context.clock.now(), recordedAt);
    const now = at && "time" in at ? Math.max(recordedAt, Math.min(at.time, present)) : recordedAt;
    const live = at ? undefined : { position, now: present, observations: await observe(context) };
    return new Inquiry(context, view, scene, mark, { position, now, observations: new Map() }, live);
  }

  /** Folds the fleet from `from` to `to` for whatever `attach` sets listening. */
  revisit<A>(from: Moment, to: Position, attach: (view: View) => Promise<A>): Promise<A> {
    const known = to >= this.mark.position ? this.mark : undefined;
    return this.context.log.revisit(fleetProjection, { from, to, known }, attach);
  }

  answer<Body>(tell: (vantage: Vantage) => Body): Dated<Body> & { position: string; observed?: Dated<Body> } {
    const dated = (vantage: Vantage): Dated<Body> => ({ time: iso(vantage.now), ...tell(vantage) });
    const logged = { position: String(this.logged.position), ...dated(this.logged) };
    return this.live ? { ...logged, observed: dated(this.live) } : logged;
  }
}

/** A chronicle that starts where `view` is, and takes whatever the view moves over. */
export async function chronicleOn(view: View, earmarksUntil?: number): Promise<Chronicle> {
  const chronicle = new Chronicle(await sceneOf(view), earmarksUntil);
  view.listen((verdict) => verdict.kind === "accepted" && chronicle.take(verdict));
  return chronicle;
}
