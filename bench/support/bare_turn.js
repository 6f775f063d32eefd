// What any turn must ask of Deno, with none of lmctl: its built-ins, a row in SQLite, a listener,
// a timer and a child with pipes.
import "node:path";
import { DatabaseSync } from "node:sqlite";
import "node:util";

const db = new DatabaseSync("bare.db");
db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
db.exec("CREATE TABLE IF NOT EXISTS turns (reply TEXT)");
const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
const timer = setInterval(() => {}, 100);
const stdio = { stdin: "piped", stdout: "piped", stderr: "piped" };
const child = new Deno.Command("claude", { ...stdio, detached: true }).spawn();
await child.stdin.close();
const reply = new TextDecoder().decode((await child.output()).stdout);
db.prepare("INSERT INTO turns VALUES (?)").run(reply);
console.log(reply);
clearInterval(timer);
listener.close();
db.close();
