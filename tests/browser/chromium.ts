import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { findProgram } from "../../team/base/platform/programs.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchChromium() {
  const executablePath = findProgram("chromium") ?? findProgram("chromium-browser");
  assert.ok(executablePath, "the browser tests need chromium on PATH");
  return chromium.launch({ executablePath, args: OFFLINE });
}
