/** One of the rounds of `long.ts`, which gives its options and reads its result as JSON. */
import { runTaskRound } from "./round.ts";

const stop = new AbortController();
new Response(Deno.stdin.readable).bytes().then(() => stop.abort());
const result = await runTaskRound({ ...JSON.parse(Deno.args[0]), stop: stop.signal });
console.log(JSON.stringify(result));
Deno.exit();
