/** How the Tasks tab words a cost and a moment. */
import { price } from "../../../../team/words.ts";
import type { Task } from "../../task_shapes.ts";
import { shortDay } from "../format.ts";
import { present } from "../store.ts";

/** A task's cost. While a turn runs, or after one was cut off, only a part of that is known. */
export function costOf(task: Task): string {
  const { costSoFarUsd, rounds } = task;
  if (costSoFarUsd !== null) return `at least ${price({ ...task, costUsd: costSoFarUsd })}`;
  return rounds > 0 ? price(task) : "";
}

/** `06:12`, or `Apr 19, 23:10` if that wasn't today. */
export function moment(at: string): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, 5);
  const isToday = date.toDateString() === new Date(present()).toDateString();
  return isToday ? time : `${shortDay(date)}, ${time}`;
}
