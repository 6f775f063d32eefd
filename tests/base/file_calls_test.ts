import assert from "node:assert/strict";
import { join } from "node:path";
import { connectToSupervisor, listenInFolder } from "../../team/base/supervisor/mod.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const isEmpty = (folder: string) => [...Deno.readDirSync(folder)].length === 0;

Deno.test("a call through a folder carries messages, ends at a hang-up, and leaves no file", async () => {
  await using box = new Sandbox();
  const ended = Promise.withResolvers<void>();
  using _listening = listenInFolder({ folder: box.dir, safe: box.home }, async (connection) => {
    for (let message; (message = await connection.receive());) connection.send(message.value);
    ended.resolve();
  });
  const connection = await connectToSupervisor(box.dir);
  for (const text of ["short", "é".repeat(1_000_000)]) {
    connection.send({ text });
    assert.equal((await connection.receive()).string("text"), text);
  }
  assert.ok(isEmpty(box.dir) && isEmpty(box.home));
  connection.close();
  await ended.promise;
});

Deno.test("a caller sees that the supervisor has stopped listening", async () => {
  await using box = new Sandbox();
  const listening = listenInFolder({ folder: box.dir, safe: box.home }, async (connection) => {
    await connection.receive();
  });
  const connection = await connectToSupervisor(box.dir);
  listening[Symbol.dispose]();
  assert.equal(await connection.receive(), undefined);
  connection.close();
});

Deno.test("a call whose file is a link is dropped, and its target left alone", async () => {
  await using box = new Sandbox();
  const target = box.write(join(box.root, "target"), "");
  const call = box.write(`${crypto.randomUUID()}.call`, "{}\n");
  Deno.symlinkSync(target, `${call}.answers`);
  let served = false;
  using _listening = listenInFolder({ folder: box.dir, safe: box.home }, () => {
    served = true;
    return Promise.resolve();
  });
  await until("it is dropped", () => isEmpty(box.dir));
  assert.deepEqual([served, box.read(target)], [false, ""]);
});
