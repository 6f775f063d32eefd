import assert from "node:assert/strict";
import type { Browser } from "playwright-core";
import { serve } from "../dashboard/served.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { launchChromium } from "./chromium.ts";

/** The tests of one file share a browser. */
let shared: Promise<Browser> | undefined;
Deno.test.afterAll(async () => await (await shared)?.close());

/** The sandbox's dashboard in Chromium. A script error or a breach of the policy fails the test. */
export async function openDashboard(box: Sandbox, options: { timezoneId?: string } = {}) {
  const [server, browser] = await Promise.all([serve(box), shared ??= launchChromium()]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(Number(Deno.env.get("LMCTL_TEST_WAIT_MS") ?? 60_000));
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => {
    // Chromium logs each refusal and lost connection, which some tests bring about.
    if (line.type() === "error" && !line.text().startsWith("Failed to load")) {
      faults.push(line.text());
    }
  });
  page.on("request", (request) => {
    if (new URL(request.url()).port !== String(server.port)) faults.push(`asked ${request.url()}`);
  });
  await page.goto(server.address);
  const row = (alias: string) =>
    page.locator(".row", { has: page.locator(`.who[title^="${alias}: "]`) });
  const input = page.getByRole("textbox", { name: /^Message to/ });
  return {
    page,
    server,
    row,
    input,
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    card: (name: string) => page.getByRole("region", { name, exact: true }),
    need: (text: string) => page.locator(".need", { hasText: text }),
    tab: (name: string) => page.getByRole("link", { name, exact: true }).click(),
    /** Follows a link to a place, such as `{ tab: "flows" }`. */
    visit: (place: Record<string, string>) =>
      page.evaluate(`location.hash = ${JSON.stringify(`${new URLSearchParams(place)}`)}`),
    async pick(alias: string) {
      await row(alias).getByRole("link").click();
      await page.getByRole("textbox", { name: `Message to ${alias}` }).waitFor();
    },
    async send(text: string) {
      await input.fill(text);
      await input.press("Enter");
    },
    async [Symbol.asyncDispose]() {
      await page.close();
      assert.deepEqual(faults, []);
    },
  };
}
