import { Chronicle, iso, type Observation, type Scene, type Vantage } from "@tenure/audit";
import { type Claim, holderOf } from "@tenure/claims";
import type { Position } from "@tenure/contracts";
import { isOpen, type Mark, type Moment, type View } from "@tenure/log";
import { taskAggregate } from "@tenure/workflow";
import { type Context, fleetAt, fleetOf, fleetProjection, liveClaims, liveTasks } from "../core/index.ts";
import { DEFAULT_TIMING, lastPulsesOf } from "../fleet/listener.ts";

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

/** A holder that this process cannot see is judged by its last pulse, and by a clock, which decides nothing here. */
async function observeHolder({ log, machine, clock }: Context, claim: Claim): Promise<Observation | undefined> {
  if (claim.heldUntil !== undefined) return undefined;
  const presence = machine.presenceOf(claim.holder);
  if (presence === "gone") return { kind: "holder-gone" };
  if (presence !== "unseen" || isOpen(log.trust) || claim.state !== "active") return undefined;
  const { recordedAt = 0, patienceMs = DEFAULT_TIMING.patienceMs } =
    (await lastPulsesOf(log, holderOf(claim))).at(-1) ?? {};
  const lastSeen = Math.max(recordedAt, claim.since);
  return clock.now() - lastSeen > patienceMs ? { kind: "holder-silent", lastSeen } : undefined;
}

async function observe(context: Context, { islands }: Scene): Promise<Map<string, Observation>> {
  const claims = [...islands.values()].flatMap((island) => island.claims);
  const seen = await Promise.all(claims.map((claim) => observeHolder(context, claim)));
  return new Map(claims.flatMap(({ claim }, index) => (seen[index] ? [[claim, seen[index]]] : [])));
}

type Dated<Body> = Body & { time: string };

/** One question about the fleet, at one moment. */
export class Inquiry {
  private constructor(
    private readonly context: Context,
    /** It may move on while the question is answered. The scene does not. */
    readonly view: View,
    readonly scene: Scene,
    private readonly mark: Mark,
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
    const live = at ? undefined : { position, now: present, observations: await observe(context, scene) };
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
