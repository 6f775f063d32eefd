/** What a provider must do on the stand-in for its CLI. It shows the plumbing, not the CLI. */
import assert from "node:assert/strict";
import { BIG_TEXT, DocumentedCli } from "./documented_cli.ts";

/** `model` is the stand-in's default, and `unknownSession` an id of the CLI's own form. */
export function documentedConformance(name: string, { model, unknownSession }): void {
  Deno.test(`${name} seeds, resumes, and counts each turn by itself`, async () => {
    await using box = await DocumentedCli.withSession(name, 'role="keeper of keys"');
    assert.match(box.read("team.lmctl"), new RegExp(`alias=Lead .*model="?${model}`));
    const outcome = await box.chat("%ask !say from Mate");
    assert.equal(outcome.replyText, "from Mate");
    assert.equal(outcome.model, model);
    const { inputTokens, cacheReadTokens, outputTokens } = outcome.usage;
    assert.deepEqual([inputTokens, cacheReadTokens, outputTokens], [300, 100, 20]);
    assert.equal((await box.json(["health", "team.lmctl"])).members[0].contextTokens, 150);
    assert.match(box.received().rules, /keeper of keys/);
    assert.match(JSON.stringify(box.received().history), /Start no work now/);
    assert.deepEqual([...Deno.readDirSync(box.dir)].map((entry) => entry.name).sort(), [
      "durable-memory",
      "team.lmctl",
    ]);

    assert.ok((await box.ok(["ls"])).includes(`sessionid=${box.sessionOf("Lead")}`));
    // To another lmctl home, all of the session's turns were made outside it.
    const env = { LMCTL_HOME: box.path("../other-home") };
    const { turns } = await box.json(["tail", "Lead"], { env });
    assert.deepEqual([turns[1].prompt, turns[1].replyText], ["%ask !say from Mate", "from Mate"]);
    assert.ok(turns[1].startedAt);
  });

  Deno.test(`${name} gets a 2 MB message unchanged`, async () => {
    await using box = await DocumentedCli.withSession(name);
    assert.equal((await box.chat(BIG_TEXT)).status, "ok");
    assert.ok(box.received().prompt === BIG_TEXT);
  });

  Deno.test(`${name} tells a cut-off turn, a bad login and an unknown session apart`, async () => {
    await using box = await DocumentedCli.withSession(name);
    const session = box.sessionOf("Lead");
    assert.equal((await box.chat("%quit")).errorKind, "provider_error");
    box.edit("team.lmctl", session, unknownSession);
    assert.equal((await box.chat("hello")).errorKind, "session_not_found");
    assert.equal(box.sessionOf("Lead"), unknownSession);
    box.edit("team.lmctl", unknownSession, session);
    box.signOut();
    assert.equal((await box.chat("hello")).errorKind, "auth_required");
    assert.equal(box.sessionOf("Lead"), session);
  });

  const files = ["own", "../durable-memory/learned", "../outside", "allowed", "other"];
  const tries = [
    ...files.slice(0, 3).map((file) => `%write ${file}`),
    ...["%shell git init -q allowed", "%shell cat /dev/null > other"],
  ];
  const levels = {
    read: [false, false, false, false, false],
    edit: [true, true, false, true, false],
    full: [true, true, true, true, true],
  };
  for (const [access, expected] of Object.entries(levels)) {
    Deno.test(`${name} at access=${access} is allowed that much, and reports the rest`, async () => {
      await using box = new DocumentedCli(
        name,
        `sessiondir=work allow="git init" access=${access}`,
      );
      box.write("work/notes.txt", "");
      await box.ok(["seed", "team.lmctl"]);
      const reported = [];
      for (const line of tries) {
        const { denied, errorKind } = await box.chat(line);
        reported.push(denied?.length > 0 || errorKind === "access_denied");
      }
      assert.deepEqual(files.map((file) => box.exists(`work/${file}`)), expected);
      assert.deepEqual(reported, expected.map((done) => !done));
    });
  }
}
