import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deviceNodes } from "../gpus/device-nodes.ts";
import { localMachine, localTable } from "../processes/local-machine.ts";
import { folder, isAlive, machine, start } from "../processes/processes.fixture.ts";
import { cgroupsOf, parseCgroups } from "./hierarchies.ts";

const trial = await machine.startGuard({ cwd: "/", output: { onChunk() {} } });
const allowed = await trial.confine?.({ cpus: 1, memoryMiB: 1024, deniedCards: [] });
await machine.evict(trial.occupant, 0);

describe.skipIf(!allowed)("a job's cgroup (needs a host that allows one)", () => {
  test("holds a process that drops every mark", async () => {
    const since = () => [];
    const on = localMachine("here", { table: { ...localTable(), since } });
    const { guard, output } = await start(on);
    guard.open(["sh", "-c", "setsid env -i bash -c 'ulimit -x 5; trap \"\" TERM; echo $$; exec sleep 600' &"], {});
    await expect.poll(output).toMatch(/^\d+\n/);
    expect(await on.look(guard.occupant)).toMatchObject({ kind: "alive" });
    expect(await on.evict(guard.occupant, 0)).toEqual({ kind: "gone" });
    expect(isAlive(Number(output()))).toBe(false);
    await expect.poll(() => existsSync(guard.occupant.cgroup)).toBe(false);
    expect(await on.look(guard.occupant)).toEqual({ kind: "gone" });
  });

  test("is no way out: a process that moves to another one is still traced", async () => {
    const [{ guard, output }, { guard: other }] = [await start(), await start()];
    const script = 'echo $$ > "$0/cgroup.procs" && echo $$ && exec sleep 600';
    guard.open(["setsid", "-f", "sh", "-c", script, other.occupant.cgroup], {});
    await expect.poll(output).toMatch(/^\d+\n/);
    expect(await machine.evict(guard.occupant, 0)).toEqual({ kind: "gone" });
    expect(isAlive(Number(output()))).toBe(false);
  });

  test("is not taken from a record that names another job's", async () => {
    const [{ guard: own }, { guard: other }] = [await start(), await start()];
    await machine.evict({ ...own.occupant, cgroup: other.occupant.cgroup }, 0);
    expect([own, other].map(({ occupant }) => isAlive(occupant.process.pid))).toEqual([false, true]);
  });

  test.skipIf(!allowed?.memory || !allowed.cpus)("limits CPUs and memory, names the kill, and is removed", async () => {
    const { guard } = await start();
    await guard.confine({ cpus: 1, memoryMiB: 16, deniedCards: [] });
    const { cpu, memory, unified } = cgroupsOf(guard.occupant.process.pid);
    expect(readFileSync(cpu ? `${cpu}/cpu.cfs_quota_us` : `${unified}/cpu.max`, "utf8")).toMatch(/^100000\s/);
    guard.open(["sh", "-c", "head -c 200000000 /dev/zero | tail -n 1 >/dev/null"], {});
    expect(await guard.exit).toMatchObject({ outOfMemory: true });
    await machine.evict(guard.occupant, 0);
    await expect.poll(() => [cpu ?? unified, memory ?? unified].filter(existsSync)).toEqual([]);
  });

  test.skipIf(process.getuid?.() !== 0 || !cgroupsOf(process.pid).devices)("opens only its own cards", async () => {
    const root = folder();
    mkdirSync(join(root, "dev"));
    // The numbers of /dev/zero and /dev/full stand in for two cards.
    for (const [card, minor] of Object.entries({ "GPU-a": 5, "GPU-b": 7 })) {
      const about = join(root, "proc/driver/nvidia/gpus", `bus-${card}`);
      mkdirSync(about, { recursive: true });
      writeFileSync(join(about, "information"), `Model: \t\t H100\nGPU UUID: \t ${card}\nDevice Minor: \t ${minor}\n`);
      execFileSync("mknod", [join(root, `dev/nvidia${minor}`), "c", "1", String(minor)]);
    }
    const { guard, output } = await start(localMachine("here", { gpuNodes: () => deviceNodes(root) }));
    expect(await guard.confine({ deniedCards: ["GPU-b"] })).toMatchObject({ gpus: true });
    guard.open(["sh", "-c", 'for n in 5 7; do (: <"$0/dev/nvidia$n") 2>/dev/null && echo $n; done', root], {});
    await guard.exit;
    expect(output()).toBe("5\n");
  });
});

test("a cgroup's folder is found also where only a part of the hierarchy is mounted", () => {
  const mounts = [
    "30 20 0:26 /docker/a /sys/fs/cgroup/cpu,cpuacct rw shared:4 - cgroup cgroup rw,cpu,cpuacct",
    "31 20 0:27 /docker/b /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory",
    "32 20 0:28 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw,nsdelegate",
  ].join("\n");
  const { cpu, memory, unified } = parseCgroups(
    "2:cpu,cpuacct:/docker/a/x\n1:memory:/docker/a\n0::/user.slice\n",
    mounts,
  );
  expect([cpu, memory, unified]).toEqual([
    "/sys/fs/cgroup/cpu,cpuacct/x",
    undefined,
    "/sys/fs/cgroup/unified/user.slice",
  ]);
});
