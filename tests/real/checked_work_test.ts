import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import type { Recipe } from "./support/recipe.ts";
import type { Step } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

const BRANCH = "lmctl/team/landed";

/** A Node project whose tests can only pass once `npm ci` has installed its dependency. */
const PROJECT = {
  ".gitignore": "node_modules/\n.env\n",
  ".env": "CURRENCY=EUR\n",
  ".npmrc": "offline=true\naudit=false\nfund=false\nupdate-notifier=false\ninstall-links=true\n",
  "vendor/cents/package.json": '{"name":"cents","version":"1.0.0"}',
  "vendor/cents/index.js": "module.exports = (amount) => Math.round(amount * 100);\n",
  "package.json": JSON.stringify({
    name: "shop",
    scripts: { test: "node --env-file=.env --test shop_test.js" },
    dependencies: { cents: "file:vendor/cents" },
  }),
  "total.js": 'module.exports = (a, b) => require("cents")(a + b);\n',
  "shop_test.js": `const assert = require("node:assert");
require("node:test")("a total is in cents", () => {
  assert.equal(process.env.CURRENCY, "EUR");
  const total = require("./total.js")(1, 2);
  // The scripted model follows the cue that this prints, as a real one would act on the failure.
  assert.equal(total, 300, "the total is " + total + " " + process.env.CUE_AFTER_FAILURE);
});
`,
};

const TRIES = [
  "module.exports = (...prices) => prices.reduce((sum, price) => sum + price);",
  "module.exports = (...prices) => require('cents')(eval(prices.join('+')));",
  "module.exports = (...prices) => require('cents')(prices.reduce((sum, price) => sum + price));",
];

for (const [author, reviewer] of [[claude, codex], [codex, claude]]) {
  Deno.test(`${author.name}'s first try fails the tests, ${reviewer.name} rejects its second, and its third lands`, async () => {
    await using team = await nodeProject(author, reviewer);
    const { model } = team;
    // The reviewer is sent the author's reply last, so the cue in that reply is the one it follows.
    const tryOf = (index: number, reply: string) =>
      model.script({ shell: `echo "${TRIES[index]}" > total.js` }, { reply });
    const approval = model.script({ reply: "That is safe.\n\n**VERDICT: approve**" });
    const third = tryOf(2, `No more eval ${approval}`);
    const reading: Step = {};
    const rejection = model.script(reading, {
      reply: `Don't use eval on prices. ${third}\nVERDICT: reject`,
    });
    const second = tryOf(1, `It is in cents now ${rejection}`);
    const first = tryOf(0, "All done, and all tests pass");
    team.write(".env", `${PROJECT[".env"]}CUE_AFTER_FAILURE=${second}\n`);
    // Only once the task has begun is its folder known. At access=read, claude has no shell.
    model.defaults.wait = async () => {
      if (Object.keys(reading).length > 0) return;
      const path = `${(await team.json(["task", "show", "total"])).worktree}/total.js`;
      const call = reviewer === claude
        ? { tool: "Read", input: { file_path: path } }
        : { shell: `cat ${path}` };
      Object.assign(reading, call);
    };

    await team.ok(["task", "add", `Total any number of prices\n${first}`, "--id", "total"]);
    await team.ok(["task", "run"]);

    const [asked, toldOfCheck, toldOfReview] = [first, second, third].map((cue) =>
      model.received(cue)[0]
    );
    assert.match(said(asked, "user"), /Total any number of prices/);
    assert.match(JSON.stringify(asked.body), /npm test/);
    assert.match(said(toldOfCheck, "user"), /`npm test` exited with code 1[^]*the total is 3 /);
    assert.match(said(toldOfReview, "user"), /rejected by Reviewer:\nDon't use eval on prices/);
    assert.match(said(toldOfReview, "assistant"), /All done[^]*It is in cents now/, "one session");

    const reviews = [rejection, approval].map((cue) => model.received(cue)[0]);
    for (const [index, review] of reviews.entries()) {
      const text = said(review, "user");
      assert.notEqual(review.api, asked.api, "the reviewer is of the other vendor");
      assert.match(text, /Total any number of prices[^]*`npm test`, which passed[^]*pass 1/);
      assert.ok(text.includes(`-${PROJECT["total.js"]}+${TRIES[index + 1]}`), text);
      assert.equal(text.match(/^diff --git/gm)?.length, 1, "set-up's files aren't in the diff");
      assert.equal(said(review, "assistant"), "", "each review has a fresh session");
    }
    assert.ok(model.results(rejection)[0].includes("eval(prices"), model.results(rejection)[0]);
    const reviewed = model.requests.filter(({ api, side }) => api !== asked.api && !side);
    assert.ok(reviewed.every((each) => !said(each, "user").includes(`+${TRIES[0]}`)));

    const { state, rounds, history } = await team.json(["task", "show", "total"]);
    assert.deepEqual([state, rounds], ["landed", 3]);
    assert.deepEqual(history.map(({ failure }) => failure?.kind), [
      "check_failed",
      "review_rejected",
      undefined,
    ]);
    assert.equal(
      await team.git(["log", "--format=%s", "--name-only", `main..${BRANCH}`]),
      "Total any number of prices\n\ntotal.js",
    );
    assert.equal(await team.git(["show", `${BRANCH}:total.js`]), TRIES[2]);
    assert.equal(await team.git(["status", "--porcelain"]), "");
  });
}

async function nodeProject(author: Recipe, reviewer: Recipe) {
  const team = await RealTeam.create([author, reviewer], [
    `alias=Coder provider=${author.name} model=${author.model} reviewer=Reviewer allow=echo ` +
    'setup="npm ci" copy=.env check="npm test"',
    `alias=Reviewer provider=${reviewer.name} model=${reviewer.model} access=read`,
  ]);
  team.link("npm");
  for (const [name, text] of Object.entries(PROJECT)) team.write(name, text);
  const lock = await team.spawn("npm", ["install", "--package-lock-only"]).done;
  assert.equal(lock.code, 0, lock.stderr);
  await team.initGit();
  await team.git(["add", "--all"]);
  await team.git(["commit", "-m", "Add the shop"]);
  return team;
}
