import { expect, test } from "vitest";
import { queue } from "../e2e/detach.fixture.ts";
import { writeSuite } from "../e2e/evals.fixture.ts";
import { served, userWithIsland } from "../e2e/evals-serve.fixture.ts";
import { until } from "../e2e/fleet.fixture.ts";
import { filledStore, HOSTILE } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { expectAccessible, openConsole } from "./console.fixture.ts";
import { rowsIn, submit, workflow } from "./tasks.fixture.ts";

describeInBrowser("the console's Tasks", () => {
  test("a task shows its steps and output, and what a rewind undid", async () => {
    const { user } = await filledStore();
    const { page, problems, text, region, follow } = await openConsole(user, "/tasks");

    await page.getByLabel("Name, user or id").fill("FINE");
    await expect.poll(() => page.locator("tbody tr").count()).toBe(1);
    await page.locator("tbody a").click();
    await text(region("Steps")).toMatch(/prepare\s+Done[\s\S]*train\s+Pending[\s\S]*on pool\[0-1\]\s+rewound/);
    await text(region("Output text")).toContain(HOSTILE);
    await follow("See the task as it was");
    await text(region("Steps")).toMatch(/train\s+Done/);

    await page.getByTitle("Back to live").click();
    await follow("Events");
    await text(page.getByRole("status")).toContain("The log verifies");
    await text(page.locator("tbody tr").first()).toMatch(/TaskRewound[\s\S]*verified/);

    expect(problems).toEqual([]);
  });

  test("a best-effort sweep is one row with its counts, and its failures come first", {
    timeout: 240_000,
  }, async () => {
    const user = newUser();
    const forEach = Array.from({ length: 230 }, (_, n) => String(n + 1));
    const run = "case $TENURE_ITEM in 205|219|228) echo CUDA out of memory; exit 1; esac";
    const said = await user.ok(
      "submit",
      workflow(user, "grid", { name: "try", forEach, run, join: "best-effort" }),
      "-q",
    );
    expect(said).toContain("is Done.\nItems: 227 done, 3 failed.");
    expect(await user.ok("tasks")).toMatch(/grid .* Done .* 227 done, 3 failed\n$/);
    const { page, problems, text, region, follow } = await openConsole(user, "/tasks");
    const items = () => expect.poll(() => rowsIn(page, "Items"));

    await expect.poll(() => rowsIn(page, "Latest first")).toEqual([expect.stringContaining("227 done, 3 failed")]);
    await follow("grid");
    await text(region("Standing")).toContain("227 done, 3 failed");
    const failed = [205, 219, 228].map((n) =>
      expect.stringMatching(`^${n}\\s[^]*Failed[^]*code 1\\s+CUDA out of memory`),
    );
    await items().toEqual([...failed, ...Array(47).fill(expect.stringContaining("Done"))]);
    await expectAccessible(page);

    const seen = new Set();
    for (const first of [205, 48, 98, 148, 198]) {
      await text(region("Items").locator("tbody a").first()).toBe(String(first));
      for (const name of await region("Items").locator("tbody a").allInnerTexts()) seen.add(name);
      if (first !== 198) await follow("Next");
    }
    expect(seen).toEqual(new Set(forEach));

    await page.getByLabel("Item or parameter").fill("219");
    await follow("219");
    await text(region("Output text")).toContain("CUDA out of memory");
    await text(page.locator(".heading")).toContain("item of grid");
    expect(problems).toEqual([]);
  });

  test("a sweep's items show their bars live, and are marked when it is rewound", async () => {
    const user = newUser();
    const run = String.raw`printf '\r10%%'; ${until("half")}; printf '\r50%%'; ${until("go")}`;
    const sweep = user.start("submit", workflow(user, "grid", { name: "try", matrix: { lr: [1, 2] }, run }));
    await sweep.shows("started");
    const { page, problems, text, region, follow } = await openConsole(user, "/tasks/grid");
    const eachItem = (pattern) =>
      expect.poll(() => rowsIn(page, "Items")).toEqual(Array(2).fill(expect.stringMatching(pattern)));

    await eachItem(/Running\s+10%$/);
    user.write("half", "");
    await eachItem(/Running\s+50%$/);
    user.write("go", "");
    await sweep.done;
    await user.ok("rewind", "grid", "--to", "try");
    await region("Items").getByLabel("Status").selectOption("Rewound");
    await eachItem(/Done\s+rewound/);
    await text(page.locator(".heading")).toContain("0 done, 2 pending");
    await follow("lr=2");
    await text(page.locator(".heading")).toMatch(/rewound[\s\S]*item of grid/);
    await text(region("Standing")).toContain("no longer counts");
    expect(problems).toEqual([]);
  });

  test("a sweep with failures is told to retry after its rewind, unless it goes on by itself", async () => {
    const user = newUser();
    const step = { name: "try", forEach: ["0", "1"], run: "exit $TENURE_ITEM", join: "best-effort" };
    await submit(user, "attached", step);
    await user.ok("submit", "--detach", workflow(user, "detached", step));
    await user.ok("wait", "detached");
    const { server, page, text, region } = await openConsole(user, "/tasks/attached");
    await text(region("Standing")).toMatch(/--to try, then tenure retry \w+\./);
    await page.goto(`${server.url}/tasks/detached`);
    await text(region("Standing")).toContain("--to try.");
  });

  test("each attempt is numbered and has its own output, until that is erased", async () => {
    const user = newUser();
    const run = "echo x >> tries; echo try $(wc -l < tries); [ $(wc -l < tries) = 3 ]";
    const task = await submit(user, "flaky", { name: "train", run, retries: 1, retryDelay: "10ms" });
    const { page, problems, text, region, follow } = await openConsole(user, `/tasks/${task}`);
    await text(region("Standing")).toMatch(/Failed: .*code 1[\s\S]*tenure retry/);
    await user.ok("retry", task);

    await text(region("Output text")).toBe("try 1\ntry 2\ntry 3\n");
    for (const number of [2, 3, 1]) {
      await follow(`Attempt ${number}`);
      await text(region("Output text")).toBe(`try ${number}\n`);
    }
    expect(await user.ok("logs", task, "--attempt", "2")).toBe("try 2\n");
    await page.getByLabel("Attempt", { exact: true }).selectOption("All attempts");

    await user.ok("erase", task);
    await text(region("Output")).toMatch(/The output was\s+erased/);
    await text(region("Standing")).toContain("were erased");
    expect(await page.locator("main").innerText()).not.toMatch(/flaky|tries|try \d|\[erased\]/);
    expect(problems).toEqual([]);
  });

  test("a task that waits says why and until when, and a Blocked one what to type", async () => {
    const user = newUser();
    await user.ok("island", "add", "pool", "--units", "1");
    const risky = user.start(
      "submit",
      workflow(user, "risky", { name: "upload", kind: "side-effecting", run: "echo sent; sleep 600" }),
    );
    await risky.shows("sent\n");
    risky.child.kill("SIGKILL");
    await risky.exited;
    await user.run("retry", "risky");
    const borrower = await queue(
      user,
      `echo > borrowed; ${until("go")}`,
      "--name",
      "borrower",
      "--units",
      "1",
      "--preemptible",
    );
    await expect.poll(async () => (await user.json("tasks", borrower)).status).toBe("Running");
    const holder = await queue(user, until("go"), "--name", "holder", "--units", "1", "--time-limit", "2h");
    await expect.poll(async () => (await user.json("tasks", holder)).status).toBe("Running");
    const waiter = await queue(user, "true", "--name", "waiter", "--units", "1", "--priority=-1");
    const later = await queue(user, "true", "--name", "later", "--after", holder);
    const { page, server, problems, text, region, follow } = await openConsole(user, "/tasks");
    const open = (task) => page.goto(`${server.url}/tasks/${task}`);

    await text(region("Latest first")).toMatch(/later[\s\S]*until task .* \(holder\) is Done/);
    await text(region("Latest first")).toMatch(/waiter[\s\S]*expected in .*holds pool/);
    await expectAccessible(page);
    await follow("risky");
    await text(region("Standing")).toMatch(
      /^Blocked[\s\S]*tenure retry \w+ --assume-done if it did\s+tenure retry \w+ --force/,
    );

    await open(waiter);
    const { reason } = (await user.json("status")).waiting.find(({ task }) => task === waiter);
    await text(region("Standing")).toContain(reason.replace(/\.$/, ""));
    await text(region("Standing")).toMatch(/Expected start: .*, in (2h|1h 59m)/);
    await text(region("Details")).toMatch(/Priority\s+-1/);

    await open(borrower);
    await text(region("Steps")).toMatch(/pre-emptible[\s\S]*Attempt 1\s+pre-empted after/);

    await open(later);
    await text(region("Standing")).toContain("starts by itself");
    await follow("holder");
    await region("Details").getByRole("link", { name: "pool[0]" }).click();
    await text(page.getByRole("complementary", { name: "Why" })).toContain("pool");
    await expectAccessible(page);

    user.write("go", "");
    await user.ok("wait", borrower, waiter, later);
    expect(problems).toEqual([]);
  });

  test("a workflow links to its run, and that to its model server, with the server's output and claim", async () => {
    const user = await userWithIsland();
    const suite = writeSuite(user, { targets: [served("ours", "data.jsonl", "expected")] });
    const task = await submit(user, "release", { name: "evaluate", eval: suite });
    const { page, problems, text, region, follow } = await openConsole(user, `/tasks/${task}`);

    await text(region("Steps")).toContain("Results of run");
    await region("Child tasks").locator("a.row-link").click();
    await text(page.locator(".heading")).toContain("run of release");
    await region("Model servers").locator("a.row-link").click();
    await text(region("Output text")).toContain("loading");
    await text(region("Steps")).toContain("on rig[0-1]");
    await follow("Results");
    await expect.poll(() => page.url()).toContain("/runs/");
    expect(problems).toEqual([]);
  });
});
