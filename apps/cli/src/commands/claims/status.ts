import { formatUnits } from "@tenure/claims";
import { formatCommand, formatDuration, shortId } from "@tenure/contracts";
import { type ClaimStatus, type IslandStatus, type Status, status } from "@tenure/runtime/queries";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson, say } from "../../shell/output.ts";
import { momentOf, withRuntime } from "../../shell/session.ts";
import { type Cell, type Column, oneLine, table } from "../../shell/table.ts";
import { asOf } from "../audit/wording.ts";
import { type Age, asObserved, unclaimedTable, usedBy, whyWithheld } from "./use.ts";

const islandTable = (islands: readonly IslandStatus[]): string =>
  table<IslandStatus>(
    [
      { title: "ISLAND", cell: ({ id }) => ({ text: id, style: "bold" }) },
      { title: "HOST", cell: ({ host }) => host },
      { title: "FREE", cell: ({ free, units }) => `${free.length}/${units.length}`, alignRight: true },
      { title: "TAGS", cell: ({ tags }) => tags.join(", ") },
      { title: "", cell: ({ closed = "" }) => ({ text: closed, style: "yellow" }) },
    ],
    islands,
  );

function claimState(claim: ClaimStatus, { observed }: Status): Cell {
  if (claim.stranded) return { text: "stranded", style: "red" };
  if (observed?.claimsOfDeadHolders.includes(claim.id)) return { text: "holder dead", style: "red" };
  if (observed && claim.heldUntil && Date.parse(claim.heldUntil) <= Date.now())
    return { text: "expired", style: "yellow" };
  if (observed?.claimsWithLatePulses?.includes(claim.id)) return { text: "no pulse", style: "red" };
  if (claim.revoked) return { text: "revoked", style: "yellow" };
  return { text: claim.state, style: claim.state === "active" ? "green" : "yellow" };
}

function claimTable(answer: Status, age: Age): string | undefined {
  const claims = answer.islands.flatMap((island) => island.claims.map((claim) => ({ ...claim, island })));
  if (claims.length === 0) return undefined;
  type Row = (typeof claims)[number];
  const used: Column<Row> = { title: "USED", cell: (claim) => usedBy(claim, claim.island, age) };
  return table<Row>(
    [
      { title: "CLAIM", cell: ({ id }) => shortId(id) },
      { title: "UNITS", cell: ({ island, units }) => `${island.id}[${formatUnits(units)}]` },
      { title: "STATE", cell: (claim) => claimState(claim, answer) },
      { title: "USER", cell: ({ user }) => user },
      { title: "FOR", cell: ({ since }) => age(since), alignRight: true },
      ...(claims.some(({ island }) => island.use.length > 0) ? [used] : []),
      { title: "TASK", cell: ({ task }) => shortId(task ?? "") },
      {
        title: "COMMAND",
        cell: ({ command, heldUntil }) => (heldUntil ? `held until ${heldUntil}` : formatCommand(command)),
        widest: 60,
      },
    ],
    claims,
  );
}

function queueTable({ waiting, observed }: Status, age: Age): string | undefined {
  if (waiting.length === 0) return undefined;
  return table<Status["waiting"][number]>(
    [
      { title: "WAITING", cell: ({ task }) => shortId(task) },
      { title: "USER", cell: ({ user }) => user },
      { title: "FOR", cell: ({ since }) => age(since), alignRight: true },
      { title: "NAME", cell: ({ name }) => name, widest: 30 },
      {
        title: "REASON",
        cell: ({ task, reason }) => (observed?.deadWaiters.includes(task) ? "its process is gone" : reason),
      },
    ],
    waiting,
  );
}

function advice({ islands, observed }: Status): string[] {
  const gpuProblem = observed?.gpuProblem ? [oneLine(`This host's GPUs cannot be seen: ${observed.gpuProblem}.`)] : [];
  if (islands.length === 0)
    return [...gpuProblem, "No islands, and no GPUs found. Declare one with `tenure island add NAME --units N`."];
  return [
    ...gpuProblem,
    ...islands.flatMap(whyWithheld),
    ...islands
      .flatMap(({ claims }) => claims.filter((claim) => claim.stranded))
      .map(
        ({ id, strandedBecause = "" }) =>
          `${shortId(id)} is stranded: ${oneLine(strandedBecause)}. See \`tenure why ${shortId(id)}\`.`,
      ),
    ...(observed?.claimsOfDeadHolders.length
      ? ["The next claim frees what dead holders left. `tenure reap` does it now."]
      : []),
  ];
}

export const showStatus: Handler<QueryFlags> = (_args, flags) =>
  withRuntime(flags, async (runtime) => {
    const { trust, store } = runtime.log;
    if (!trust.founding) say(`Nobody has founded ${store.location} yet. Check the URL, or run \`tenure init\`.`);
    const logged = await status(runtime, momentOf(flags));
    if (flags.json) return printJson(logged);
    const answer = { ...logged, islands: logged.islands.map((island) => asObserved(island, logged)) };
    const now = answer.observed ? Date.now() : Date.parse(answer.time);
    const age: Age = (since) => formatDuration(now - Date.parse(since));
    const sections = [
      asOf(answer),
      answer.islands.length > 0 && islandTable(answer.islands),
      claimTable(answer, age),
      unclaimedTable(answer.islands, age),
      queueTable(answer, age),
      advice(answer).join("\n"),
    ];
    return print(sections.filter(Boolean).join("\n\n"));
  });
