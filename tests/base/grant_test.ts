import assert from "node:assert/strict";
import { cappedBy, type Grant, widenings } from "../../team/base/policy/grant.ts";

const GRANT: Grant = {
  access: "edit",
  allow: ["npm test"],
  provider: "mock",
  dir: "/project",
  memory: "/project/durable-memory",
  worktree: false,
  budget: 5,
};

Deno.test("asking for the same or less widens nothing", () => {
  const less = { access: "read", allow: ["npm test unit"], dir: "/project/a", budget: 1 } as const;
  assert.deepEqual(widenings(GRANT, GRANT), []);
  assert.deepEqual(widenings({ ...GRANT, ...less }, GRANT), []);
});

Deno.test("each way of asking for more is named in the teamfile's words", () => {
  const cases: [Partial<Grant>, string][] = [
    [{ access: "full" }, "access=full (was edit)"],
    [{ allow: ["npm testing"] }, 'allow="npm testing"'],
    [{ provider: "other" }, "provider=other (was mock)"],
    [{ dir: "/project-2" }, "sessiondir=/project-2 (was /project)"],
    [{ worktree: true }, "worktree=yes"],
    [{ budget: undefined }, "no budget (was 5)"],
  ];
  for (const [more, named] of cases) {
    assert.deepEqual(widenings({ ...GRANT, ...more }, GRANT), [named]);
  }
});

Deno.test("a caller passes on no more than it has", () => {
  const asked: Grant = { ...GRANT, access: "full", allow: ["npm test", "rm"], worktree: true };
  assert.deepEqual(cappedBy(asked, GRANT), GRANT);
  assert.equal(cappedBy({ ...asked, dir: "/elsewhere" }, GRANT).access, "read");
  assert.deepEqual(cappedBy(asked, { ...GRANT, access: "full" }), asked);
  const { access, allow, memory } = cappedBy(asked, undefined);
  assert.deepEqual({ access, allow, memory }, { access: "read", allow: [], memory: undefined });
});

Deno.test("only what a grant opens already, or less, is no wider and can be passed on", () => {
  const limit = { ...GRANT, expose: ["/a:rw", "/b", "5432"], unconfined: ["git push"] };
  const less = { expose: ["/a", "5432"], unconfined: ["git push origin"] };
  const asked = {
    ...GRANT,
    expose: [...less.expose, "/b:rw", "/b/link", "network", "$KEY"],
    unconfined: [...less.unconfined, "git", "npm test"],
  };
  assert.deepEqual(widenings(asked, limit), [
    'unconfined="git,npm test"',
    'expose="/b:rw,/b/link,network,$KEY"',
  ]);
  assert.deepEqual(cappedBy(asked, limit), { ...GRANT, ...less });
  assert.deepEqual(cappedBy(asked, GRANT), { ...GRANT, expose: [], unconfined: [] });
});

Deno.test("a caller passes on only the ignored files that it gets itself", () => {
  const asked = { ...GRANT, copy: [".env", ".env.test"] };
  assert.deepEqual(cappedBy(asked, { ...GRANT, copy: [".env.test"] }).copy, [".env.test"]);
});
