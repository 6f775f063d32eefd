/** Runs `deno test` on the given paths, against a fresh install unless `LMCTL_BIN` names another. */
import { resolve } from "node:path";
import { install } from "./install.ts";

const root = Deno.makeTempDirSync({ prefix: "lmctl-install-" });
try {
  const LMCTL_BIN = resolve(Deno.env.get("LMCTL_BIN") || await install(root));
  const args = ["test", "-A", "--no-check", ...Deno.args];
  const test = new Deno.Command(Deno.execPath(), { args, env: { LMCTL_BIN } });
  Deno.exitCode = (await test.spawn().status).code;
} finally {
  Deno.removeSync(root, { recursive: true });
}
