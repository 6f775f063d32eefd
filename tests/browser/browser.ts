import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { findProgram } from "../../team/platform/programs.ts";
import { serve } from "../dashboard/served.ts";
import type { Sandbox } from "../support/sandbox.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** The sandbox's dashboard in Chromium. A script error or a breach of the policy fails the test. */
export async function openDashboard(box: Sandbox) {
  const executablePath = findProgram("chromium") ?? findProgram("chromium-browser");
  assert.ok(executablePath, "the browser tests need chromium on PATH");
  const server = await serve(box);
  const browser = await chromium.launch({ executablePath, args: OFFLINE });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(60_000);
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
    page.locator(".row", { has: page.locator(`b:text-is("${alias}")`) });
  const input = page.getByRole("textbox");
  return {
    page,
    server,
    row,
    input,
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    async pick(alias: string) {
      await row(alias).getByRole("link").click();
      await page.getByRole("textbox", { name: `Message to ${alias}` }).waitFor();
    },
    async send(text: string) {
      await input.fill(text);
      await input.press("Enter");
    },
    async [Symbol.asyncDispose]() {
      await browser.close();
      assert.deepEqual(faults, []);
    },
  };
}
