import assert from "node:assert/strict";
import * as fc from "fast-check";
import { BOX, layOut } from "../../cli/dashboard/page/flows/layout.ts";
import { stagesOf } from "../../team/backlog/flow/plan.ts";

const plans = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 12 }).map((ops) =>
  ops.map((after, i) => ({
    id: `o${i}`,
    agent: "a",
    task: "",
    after: i === 0 ? [] : [...new Set(after.map((n) => `o${n % i}`))],
  }))
);

Deno.test("a flow's boxes never overlap, and each edge joins its ops without crossing one", () => {
  const check = fc.property(plans, (ops) => {
    const { boxes, edges, width, height } = layOut(stagesOf(ops));
    const all = [...boxes.values()];
    assert.equal(all.length, ops.length);
    for (const { x, y } of all) {
      assert.ok(x >= 0 && y >= 0 && x + BOX.width <= width && y + BOX.height <= height);
      assert.equal(all.filter((box) => box.x === x && Math.abs(box.y - y) < BOX.height).length, 1);
    }
    assert.equal(edges.length, ops.flatMap(({ after }) => after).length);
    for (const { from, to, path } of edges) {
      const [start, end] = [boxes.get(from)!, boxes.get(to)!];
      assert.ok(path.startsWith(`M${start.x + BOX.width} ${start.y + BOX.height / 2}C`));
      assert.ok(path.endsWith(` ${end.x} ${end.y + BOX.height / 2}`));
      for (const [, x, y] of path.matchAll(/ (\S+) (\S+)h/g)) {
        assert.ok(!all.some((box) => box.x === +x && +y >= box.y && +y <= box.y + BOX.height));
      }
    }
  });
  fc.assert(check, { seed: 1, numRuns: 200 });
});
