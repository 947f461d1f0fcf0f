import { expect, test } from "vitest";
import { gate, queue } from "../e2e/detach.fixture.ts";
import { newFleet } from "../e2e/fleet.fixture.ts";
import { HOSTILE, serve } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { expectAccessible, openConsole } from "./console.fixture.ts";
import { hasTqdm, PYTHON, submit } from "./tasks.fixture.ts";

/** Only its variable's name shows that it is a secret. */
const TOKEN = "c0ffee5ecret7ea7ime";

/** Whole, in two writes, and in two colours. */
const LEAKS = String.raw`echo "1 $HUB_TOKEN"; a=$(echo $HUB_TOKEN | cut -c-7); b=$(echo $HUB_TOKEN | cut -c8-)
printf "2 $a"; sleep 0.3; echo $b; printf "3 $a\033[31m$b\033[0m\n"`;
const MASKED = "1 [redacted]\n2 [redacted]\n3 [redacted]";

const TRAINING = `
import sys
from tqdm import tqdm
for epoch in tqdm(range(4), desc="epochs", mininterval=0):
    if epoch == 1: tqdm.write("CUDA out of memory", file=sys.stderr)
    for batch in tqdm(range(2000), desc="batches", leave=epoch == 3, mininterval=0, miniters=1, ncols=120): pass
`;

const COLOURS = String.raw`for n in 30 31 32 33 34 35 36 37 90 93 97 2 7 41 43 47 '30;40' '97;107' '38;5;226' '38;2;0;0;40'
do printf "\033[%smcolour $n\033[0m " $n; done; echo`;

describeInBrowser("a task's output in the console", () => {
  test("is drawn as in a terminal, readable in both themes, and stays text", async () => {
    const user = newUser();
    const task = await submit(
      user,
      "paint",
      { name: "colours", run: COLOURS },
      {
        name: "bars",
        run: String.raw`printf 'step 1\b2\b3\n'; for n in 1 2; do printf "a $n\nb $n\n\033[2A"; done; printf '\n\n'`,
      },
      {
        name: "markup",
        run: ["printf", String.raw`\033]0;owned\007\033]8;;http://127.0.0.1:1\033\\link\033]8;;\033\\ %s\n`, HOSTILE],
      },
    );
    const { page, problems, text, region } = await openConsole(user, `/tasks/${task}`);
    const output = region("Output text");

    await text(output).toContain(`--- bars\nstep 3\na 2\nb 2\n--- markup\nlink ${HOSTILE}`);
    expect([await output.locator("a, img").count(), await page.title()]).toEqual([0, "paint · Tenure"]);
    const colourOf = (code) =>
      output.getByText(`colour ${code}`, { exact: true }).evaluate((span) => getComputedStyle(span).color);
    expect(new Set(await Promise.all([31, 32, 33, 34, 35, 36].map(colourOf))).size).toBe(6);
    await expectAccessible(page);
    expect(problems).toEqual([]);
  });

  test.skipIf(!hasTqdm)("shows nested bars once, and the error before 6,000 updates (needs tqdm)", async () => {
    const user = newUser();
    const run = [PYTHON, user.write("train.py", TRAINING)];
    const task = await submit(user, "train", { name: "alone", run }, { name: "sweep", forEach: ["a", "b"], run });
    const { page, text, region } = await openConsole(user, `/tasks/${task}?step=alone`);

    await text(region("Output text")).toMatch(
      /^--- alone\nCUDA out of memory *\nbatches: 100%.*2000\/2000.*\nepochs: 100%.*4\/4.*\n?$/,
    );
    await page.getByLabel("Attempt", { exact: true }).selectOption("sweep, attempt 1: done");
    await text(region("Output text")).toContain("[b] CUDA out of memory");
    expect((await region("Output text").innerText()).split("\n").length).toBeLessThan(60);
  });

  test("masks a token that the server does not know, in a local job and a detached one, also at the cut", async () => {
    const user = newUser({ HUB_TOKEN: TOKEN });
    await user.ok("island", "add", "pool", "--units", "1");
    const flood = `yes "$HUB_TOKEN" | head -n 100000 | tr -d '\\n'`;
    const local = await submit(user, "local", { name: "leak", run: LEAKS }, { name: "flood", run: flood });
    const detached = await queue(user, `${LEAKS}; ${gate}`);
    delete user.env.HUB_TOKEN;
    const { page, server, text, region } = await openConsole(user, `/tasks/${detached}`);

    await text(region("Output text")).toContain(MASKED);
    user.write("go", "");
    await page.goto(`${server.url}/tasks/${local}?step=leak`);
    await text(region("Output text")).toContain(MASKED);
    const cut = await server.json(`/api/tasks/${local}/output`);
    expect([cut.omittedBytes > 0, /^[[\]redact]+$/.test(cut.text)]).toEqual([true, true]);
    await user.ok("wait", detached);
  });
});

test("a remote job's output is masked in the API, and each attempt has its own", async () => {
  const fleet = await newFleet();
  await fleet.host("gpu1");
  const trainer = await fleet.member("trainer", { HUB_TOKEN: TOKEN });
  const run = `echo attempt $TENURE_ATTEMPT; ${LEAKS}; [ $TENURE_ATTEMPT = 2 ]`;
  const step = { name: "leak", run, needs: { units: 1 }, retries: 1, retryDelay: "10ms" };
  const flow = trainer.write("flow.json", JSON.stringify({ steps: [step] }));
  const { task } = await trainer.json("submit", flow, "--detach");
  await trainer.ok("wait", task);
  delete trainer.env.HUB_TOKEN;
  const server = await serve(trainer);

  expect((await server.json(`/api/tasks/${task}/output?attempt=1`)).text).toBe(`attempt 1\n${MASKED}\n`);
  expect((await server.json(`/api/tasks/${task}/output?attempt=2`)).text).toBe(`attempt 2\n${MASKED}\n`);
  expect((await server.get(`/api/tasks/${task}/output?attempt=3`)).status).toBe(404);
});
