/** Whose fault a failed check is, with a runner that only gives exit codes. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";
import { Driver } from "./driver.ts";

/** Runs steps on a gate. `fails` has the `folder commit` pairs on which `npm test` fails. */
async function blame(steps: string) {
  await using box = await Driver.with();
  const commits = {};
  for (const name of ["start", "landed", "work"]) {
    const commit = await box.change({ [name]: "" });
    commits[name] = { commit, tree: await box.git(["rev-parse", `${commit}^{tree}`]) };
  }
  const program = box.write(
    join(box.root, "gate.js"),
    `import { Store } from "${ROOT}/team/base/store/mod.ts";
    import { RunGate } from "${ROOT}/team/backlog/task/run/run_gate.ts";
    const [commits, checkout, { signal }] = [${
      JSON.stringify(commits)
    }, Deno.cwd(), new AbortController()];
    let fails = [];
    const nameOf = (commit) => Object.keys(commits).find((name) => commits[name].commit === commit);
    const at = ({ folder }) => ({
      run: ({ commit }) => ({ exitCode: +fails.includes(folder + " " + nameOf(commit)), output: "" }),
    });
    const runners = { at, isConfined: true };
    const gate = new RunGate({ store: new Store(), team: "team", runners, slots: { usual: 2 } });
    const demandsOf = (folder) => ({ commands: ["npm test"], protect: [], folder });
    const check = (folder, name) =>
      gate.judge({ checkout, ...commits[name], base: commits[name].commit }, demandsOf(folder), { signal });
    const branch = { checkout, name: "branch", tip: () => commits.landed };
    ${steps}
    console.log(await gate.faultBehind(refusal, { branch, demands: demandsOf("api"), signal }) ? "nobody" : "work");`,
  );
  const args = ["run", "-qA", "--config", join(ROOT, "deno.json"), program];
  const { code, stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

const failing = (...names: string[]) =>
  `fails = ${JSON.stringify(names.map((name) => `api ${name}`))};
  const { refusal } = await check("api", "work");`;

Deno.test("a pass of the same command in another folder doesn't hide that the tip has stopped passing", async () => {
  const steps = `await check("api", "landed"); ${
    failing("landed", "work")
  } await check("web", "work");`;
  assert.equal(await blame(steps), "nobody");
});

Deno.test("a check that last passed before the tip is nobody's fault only if it fails on both", async () => {
  const after = (...names: string[]) => blame(`await check("api", "start"); ${failing(...names)}`);
  assert.equal(await after("start", "landed", "work"), "nobody");
  assert.equal(await after("start", "work"), "work");
  assert.equal(await after("landed", "work"), "work");
});
