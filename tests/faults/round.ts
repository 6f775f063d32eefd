/** One round of the fault test: a storm, then every check. */
import { until } from "../support/sandbox.ts";
import { flowsFinish } from "./check_flows.ts";
import { inboxDelivers } from "./check_inbox.ts";
import { lanesDrain, messagesAccountedFor, repeatsMarked } from "./check_mail.ts";
import {
  nobodyStuck,
  noProcessLeft,
  noStrayFailure,
  oneTurnAtOnce,
  storeSound,
  teamfilesWhole,
} from "./check_members.ts";
import { Storm } from "./storm.ts";
import { World } from "./world.ts";

/** In order: the first ones see things as the storm left them, and later ones use the teams. */
const CHECKS = {
  noOrphanGoesOn: noProcessLeft,
  messagesAccountedFor,
  inboxDelivers,
  teamfilesWhole,
  noStrayFailure,
  nobodyStuck,
  flowsFinish,
  lanesDrain,
  repeatsMarked,
  oneTurnAtOnce,
  noProcessLeft,
  storeSound,
};

/** Gives the faults that were found, each after the name of its check, and what the round did. */
export async function runRound(options: { seed: number; kills: number; program?: string }) {
  await using world = await World.open(options.program);
  const storm = new Storm(world, options);
  await storm.run();
  await until("the usage limit has lifted", () => !world.isLimited());
  await until("the detached work has ended", () => world.calm());
  const faults: string[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    for await (const fault of check(world)) faults.push(`${name}: ${fault}`);
  }
  const tally = (sql: string) => Object.fromEntries(world.query(sql).map(Object.values));
  const counts = {
    kills: storm.kills,
    troubles: storm.troubles,
    commands: world.commands.length,
    turns: tally("SELECT kind || ' ' || state, count(*) FROM turns GROUP BY 1"),
    ...world.query(
      `SELECT (SELECT count(*) FROM flow_runs) AS flows,
         (SELECT count(*) FROM turns WHERE stand_in IS NOT NULL) AS standInTurns,
         (SELECT count(*) FROM inbox_messages) AS inboxMessages`,
    )[0],
    messages: tally("SELECT iif(in_lane, 'lane', 'direct'), count(*) FROM messages GROUP BY 1"),
  };
  return { faults, counts };
}
