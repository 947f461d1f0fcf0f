import type { Moment, Position } from "@tenure/contracts";
import type { Mark, View } from "@tenure/log";
import {
  type AsOf,
  FleetHistory,
  type FleetState,
  findingsAt,
  fleetOf,
  fleetProjection,
  iso,
  liveClaims,
  liveTasks,
  rulesOf,
  settledBy,
  TABLES,
} from "@tenure/projections";
import { enrolmentAt, type Trust } from "@tenure/trust";
import { taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { type GpuSurvey, observeClaims, observeFleet, sharedProbe } from "./present.ts";

async function fleetStateOf(view: View, trust: Trust): Promise<FleetState> {
  const tasks = new Map(liveTasks(view));
  const fleetState = {
    ...fleetOf(view),
    position: view.position,
    time: view.recordedAt,
    tasks,
    rules: rulesOf(view, trust),
  };
  for (const { claim } of liveClaims(view)) {
    const ended =
      claim.task === undefined || tasks.has(claim.task) ? undefined : await view.load(taskAggregate, claim.task);
    if (claim.task && ended) tasks.set(claim.task, ended);
  }
  return fleetState;
}

/** Adds what has been found out since about the claims of a past scene. It reads on only as far as that takes. */
async function inHindsight(context: ReadContext, fleetState: FleetState, mark: Mark, then: AsOf): Promise<AsOf> {
  const { log, state, clock } = context;
  const ids = [...fleetState.islands.values()].flatMap(({ claims }) => claims.map(({ claim }) => claim));
  if (ids.length === 0) return then;
  const observations = await observeClaims(context);
  const revelations = ids.flatMap((id) => [
    ...state.rows({ table: TABLES.revelations, keyPrefix: `${id}/` }),
    ...(observations.has(id) ? [{ position: state.position, value: observations.get(id)?.loss?.lastSeen ?? 0 }] : []),
  ]);
  const to = revelations.reduce(
    (furthest, { position, value }) => (Number(value) < then.now ? Math.max(furthest, position) : furthest),
    fleetState.position,
  );
  const range = { from: { position: fleetState.position }, to, known: to === fleetState.position ? mark : undefined };
  const { view, later } = await log.revisit(fleetProjection, range, async (view) => ({
    view,
    later: await fleetHistoryFrom(view, log.trust),
  }));
  const settled = settledBy(fleetState, then.now);
  // Once those claims have ended, nothing later bears on them.
  for await (const _ of view.advance({ time: settled })) if (ids.every((id) => later.lifetimes.get(id)?.end)) break;
  // A stranding that goes on must reach beyond the moment that was asked about.
  const now = Math.max(later.time, Math.min(settled, clock.now()), then.now + 1);
  return { ...then, findings: findingsAt(then.now, later, { ...then, position: later.position, now, observations }) };
}

type Dated<Body> = Body & { time: string };

/** One question about the fleet, at one moment. */
export class FleetQuery {
  private constructor(
    private readonly context: ReadContext,
    /** It may move on while the question is answered. The scene does not. */
    readonly view: View,
    readonly fleetState: FleetState,
    readonly mark: Mark,
    /** Its time is that of the latest record, unless a time was asked for. */
    readonly logged: AsOf,
    /** Only for a question about the present. */
    readonly live?: AsOf,
    readonly survey?: GpuSurvey,
  ) {}

  static async open(context: ReadContext, at: Moment | undefined, { withGpus = true } = {}): Promise<FleetQuery> {
    const survey = withGpus && !at ? await sharedProbe(context) : undefined;
    const view = await fleetAt(context, at);
    const { mark } = view;
    const fleetState = await fleetStateOf(view, context.log.trust);
    const { position } = fleetState;
    const present = Math.max(context.clock.now(), fleetState.time);
    const now = at && "time" in at ? Math.min(at.time, present) : fleetState.time;
    const nameOf = (key: string): string => enrolmentAt(context.log.trust, key)?.name ?? key;
    const logged: AsOf = { position, now, observations: new Map(), nameOf };
    if (at)
      return new FleetQuery(context, view, fleetState, mark, await inHindsight(context, fleetState, mark, logged));
    const fleet = survey && (await observeFleet(context, fleetState, survey, present));
    const live = { ...logged, now: present, observations: await observeClaims(context), fleet };
    return new FleetQuery(context, view, fleetState, mark, logged, live, survey);
  }

  /** Folds the fleet from `from` to `to` for whatever `attach` sets listening. */
  revisit<A>(from: Moment, to: Position, attach: (view: View) => Promise<A>): Promise<A> {
    const known = to >= this.mark.position ? this.mark : undefined;
    return this.context.log.revisit(fleetProjection, { from, to, known }, attach);
  }

  answer<Body>(tell: (asOf: AsOf) => Body): Dated<Body> & { position: string; observed?: Dated<Body> } {
    const dated = (asOf: AsOf): Dated<Body> => ({ time: iso(asOf.now), ...tell(asOf) });
    const logged = { position: String(this.logged.position), ...dated(this.logged) };
    return this.live ? { ...logged, observed: dated(this.live) } : logged;
  }
}

/** A history that starts where `view` is, and takes whatever the view moves over. */
export async function fleetHistoryFrom(view: View, trust: Trust, earmarksUntil?: number): Promise<FleetHistory> {
  const history = new FleetHistory(await fleetStateOf(view, trust), earmarksUntil);
  view.listen((check) => check.kind === "accepted" && history.take(check));
  return history;
}
