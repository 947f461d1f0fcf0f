import { chmodSync, chownSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installationForEveryone } from "../support/installation.ts";
import { fakeNvidiaSmi } from "../support/nvidia-smi.ts";
import { newUser, start, type User, userWith } from "../support/tenure.ts";
import {
  eventsOf,
  firstIsland,
  IS_LINUX,
  isAlive,
  killSupervisors,
  nameSurvivors,
  pidIn,
  runningJob,
} from "./machine.fixture.ts";

// Numeric ids need no accounts. Tenure then shows the number as the user's name.
const TEAM = 61000;
const [ADA, BEN, GUEST] = [61001, 61002, 61003];

describe.skipIf(!IS_LINUX || process.getuid?.() !== 0)(
  "several Unix users on one machine (needs root on Linux)",
  () => {
    const installed = installationForEveryone();

    async function sharedMachine(...flags: string[]) {
      const smi = fakeNvidiaSmi([{}]);
      const root = newUser({ ...smi.env, TENURE_HOST: "box" });
      chmodSync(root.folder, 0o755);
      const said = await root.ok("init", "--shared", "--group", String(TEAM), ...flags);

      function person(uid: number, gid = TEAM): User {
        const folder = join(root.folder, String(uid));
        mkdirSync(folder);
        chownSync(folder, uid, gid);
        const env = { ...root.env, HOME: folder, TENURE_HOME: join(folder, ".home") };
        const command = [join(installed(), "node"), join(installed(), "bin/tenure.js")] as const;
        return userWith(folder, env, (args) =>
          start(command[0], [command[1], ...args], { cwd: folder, env, uid, gid }),
        );
      }
      return { smi, root, said, person, ada: person(ADA), ben: person(BEN) };
    }

    test("after one command each has a key and runs jobs as themselves, and only an administrator ends another's", async () => {
      const { root, ada, ben, said } = await sharedMachine();
      expect(said).toMatch(/Administered by: root\.\nGPU islands: box-h100/);
      expect(statSync(join(root.folder, ".system/store/log.db"))).toMatchObject({ gid: TEAM, mode: 0o100660 });

      const { wrapper, pid } = await runningJob(ada, ["--gpus", "1", "--grace", "600ms"], "trap '' TERM");
      const waiter = ben.start("run", "--gpus", "1", "--", "id", "-u");
      await waiter.shows(`${ADA} holds box-h100[0]`);
      const [{ id }] = (await firstIsland(ben)).claims;
      for (const attempt of [
        ["release", id],
        ["revoke", id, "--reason", "mine", "--force"],
        ["island", "drain", "box-h100"],
      ]) {
        expect(await ben.run(...attempt)).toMatchObject({ code: 1, stderr: expect.stringContaining("administrator") });
      }
      expect(isAlive(pid)).toBe(true);

      const keys = (await eventsOf(root, "KeyEnrolled")).map(({ name }) => name);
      expect(keys).toEqual([`${ADA}`, `${BEN}`]);
      await root.ok("key", "enrol", (await ben.ok("key")).trim(), "--name", "ben", "--role", "administrator");
      expect(await ben.ok("release", id)).toContain("its units are free");
      expect(await wrapper.done).toMatchObject({ code: 125, stderr: expect.stringContaining(`released by ${BEN}`) });
      expect(await waiter.done).toMatchObject({ code: 0, stdout: `${BEN}\n` });
      expect(await eventsOf(root, "ClaimStranded")).toEqual([]);
    });

    test.each(["their owner", "root"])(
      "another user's survivors leave a claim stranded until %s reaps",
      async (who) => {
        const { root, ada, ben } = await sharedMachine();
        const { wrapper } = await runningJob(
          ada,
          ["--gpus", "1"],
          "setsid sh -c 'echo $$ > daemon.pid; exec sleep 600' &\n:",
        );
        const daemon = await pidIn(ada, "daemon.pid");
        await killSupervisors(wrapper);

        const waiter = ben.start("run", "--gpus", "1", "--", "sh", "-c", nameSurvivors(daemon));
        await waiter.shows("stranded claim");
        const naming = expect.stringContaining(`sleep (pid ${daemon}, ${ADA})`);
        expect(await ben.run("reap")).toMatchObject({ code: 1, stdout: naming });
        expect((await firstIsland(ben)).claims).toMatchObject([{ stranded: true, strandedBecause: naming }]);
        expect(await ben.run("doctor")).toMatchObject({
          code: 1,
          stdout: expect.stringContaining(`as ${ADA} or root`),
        });

        await (who === "root" ? root : ada).ok("reap");
        expect(await waiter.done).toMatchObject({ code: 0, stdout: "granted\n" });
      },
    );

    test("after kill -9 of a wrapper, another user gets the GPU with nobody's help", async () => {
      const { ada, ben } = await sharedMachine();
      const { wrapper, pid } = await runningJob(ada, ["--gpus", "1"], "trap '' TERM");
      const waiter = ben.start("run", "--gpus", "1", "--", "sh", "-c", nameSurvivors(pid));
      await waiter.shows("waiting");
      wrapper.child.kill("SIGKILL");
      expect(await waiter.done).toMatchObject({ code: 0, stdout: "granted\n" });
    });

    test("only its owner can adopt unclaimed use", async () => {
      const { smi, ada, ben } = await sharedMachine();
      smi.use(0, start("sleep", ["600"], { uid: ADA, gid: TEAM }).child.pid as number);
      const hold = ["hold", "--gpus", "1", "--for", "1h", "--detach", "--wait", "0"];
      expect(await ben.run(...hold)).toMatchObject({
        code: 3,
        stderr: expect.stringContaining(`${ADA} uses box-h100[0]`),
      });
      expect(await ada.run(...hold)).toMatchObject({ code: 0, stderr: expect.stringContaining("adopted") });
    });

    test("someone outside the group is told how to get in, unless everyone is admitted", async () => {
      const { root, ada, person } = await sharedMachine();
      const guest = person(GUEST, GUEST);
      expect(await guest.run("status")).toMatchObject({ code: 1, stderr: expect.stringContaining("tenure doctor") });
      expect(await guest.run("doctor")).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(`usermod -aG ${TEAM} ${GUEST}`),
      });
      expect(await ada.run("init", "--shared")).toMatchObject({ code: 1, stderr: expect.stringContaining("sudo") });

      await root.ok("init", "--shared", "--everyone");
      expect(await guest.ok("run", "--gpus", "1", "--", "id", "-u")).toBe(`${GUEST}\n`);
      expect(await ada.json("doctor")).toMatchObject({ ok: true });
      expect(await ada.run("doctor", "--store", "own.db")).toMatchObject({
        code: 1,
        stdout: expect.stringContaining("the others cannot see your claims"),
      });
    });
  },
);

// Elsewhere the folder for temporary files is private.
test.skipIf(!IS_LINUX)(
  "what others cannot reach, or a folder with other files, is not shared (needs Linux)",
  async () => {
    const user = newUser();
    const refusal = async (store: string) => {
      const { code, stderr } = await user.run(
        "init",
        "--shared",
        "--group",
        String(process.getgid?.()),
        "--store",
        store,
      );
      return `${code} ${stderr}`;
    };
    expect(await refusal("log.db")).toMatch(/^2 .*cannot enter .* to read the settings/);
    chmodSync(user.folder, 0o755);
    mkdirSync(join(user.folder, "private"), { mode: 0o700 });
    expect(await refusal("private/store/log.db")).toMatch(/^2 .*cannot enter .*private/);
    user.write("work/notes.txt", "");
    expect(await refusal("work/log.db")).toMatch(/^2 .*also holds notes.txt/);
    expect(existsSync(join(user.folder, ".system/settings.json"))).toBe(false);
  },
);
