/**
 * A provider that tells a turn's cost only at its end, and keeps a ledger of its own. A message has
 * `cost=USD`, and may have `review=USD` for its reviewer, `call=MEMBER/USD` and `with=N`.
 * One that says `limited` meets a usage limit on every model but `spare`.
 */
const home = Deno.env.get("HOME");
let atOnce = 0;
let mostAtOnce = 0;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function* run(turn, host) {
  const value = (key: string) =>
    [...turn.text.matchAll(RegExp(`${key}=([\\w./]+)`, "g"))].at(-1)?.[1];
  const id = turn.session?.id ?? crypto.randomUUID();
  yield { type: "session", id };
  const isReview = turn.text.includes("VERDICT");
  const costUsd = Number(value(isReview ? "review" : "cost") ?? 0);
  if (costUsd > 0 && turn.text.includes("limited") && turn.model !== "spare") {
    const limit = { cause: "usage_limit", modelOnly: true, resetAt: Date.now() + 3_600_000 };
    return yield { type: "failure", kind: "upstream_throttled", message: "limited", ...limit };
  }
  if (costUsd > 0 && !isReview) {
    // `with=N` goes on only once so many turns have run at the same time.
    mostAtOnce = Math.max(mostAtOnce, ++atOnce);
    do await pause(costUsd * 100); while (mostAtOnce < Number(value("with") ?? 0));
    atOnce--;
    const [callee, usd] = value("call")?.split("/") ?? [];
    if (callee) await host.chat(callee, `cost=${usd}`).catch(() => {});
    Deno.writeTextFileSync(`${turn.dir}/${id}.txt`, "work\n");
  }
  Deno.writeTextFileSync(`${home}/ledger`, `${costUsd}\n`, { append: true });
  yield { type: "usage", usage: { costUsd } };
  yield { type: "result", text: "VERDICT: approve", model: "priced-1-served" };
}

export default {
  apiVersion: 1,
  name: "priced",
  access: ["read", "edit", "full"],
  usage: true,
  launch: run,
  resume: run,
  observeModel: () => undefined,
};
