import { expect, test } from "vitest";
import { userAtShell } from "../e2e/stranded.fixture.ts";
import { serve } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { visitConsole } from "./console.fixture.ts";

describeInBrowser("docs/how-to/why.md, in the console", () => {
  test("a striped bar leads from idle GPUs to the killed process that stranded them", async () => {
    const { shell, ...user } = userAtShell();
    const [example, server] = await Promise.all([shell("docs/examples/stranded/strand.sh"), serve(user)]);
    expect(example).toMatchObject({ code: 0 });
    const { entries } = await server.json("/api/log?search=ClaimReserved&limit=1");
    const death = new RegExp(`its holder, pid ${entries[0].data.holder.pid} of .* on box, died`);
    const { page, problems, text, region, figure } = await visitConsole(server.url);
    const why = page.getByRole("complementary", { name: "Why" });
    const bar = page.getByRole("button", { name: /on box-h100\[0-3\] .*, stranded$/ });

    await text(figure("Stranded")).toContain("4 of 4");
    await text(region("Stranded")).toMatch(death);
    expect((await server.get("/metrics")).body).toContain('tenure_stranded_claims{kind="holder-gone"} 1\n');

    await bar.click();
    await text(why.locator(".summary")).toMatch(death);
    const remedy = await why.locator(".remedy > code").innerText();

    await why.getByRole("listitem").filter({ hasText: "waited behind it" }).getByRole("link").click();
    await text(page.getByRole("complementary")).toContain("StepWaiting");
    await page.getByRole("link", { name: "See the fleet as it was then" }).click();
    await text(region("Queue")).toContain("needs a whole island");

    await page.getByTitle("Back to live").click();
    expect(await shell(remedy)).toMatchObject({ code: 0, stdout: expect.stringContaining("Freed claim") });
    await text(figure("Free")).toContain("4 of 4");
    await bar.click();
    await text(why.locator(".summary")).toContain("was stranded before it ended");
    expect(problems).toEqual([]);
  });
});
