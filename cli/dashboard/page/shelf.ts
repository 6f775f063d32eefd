import { type Child, el, h, type Tag } from "./dom.ts";
import { linkTo, type Place } from "./state.ts";

export interface Shelved {
  place: Place;
  current: boolean;
  title: Child;
  detail: string;
}

/** A list to choose from, beside what was chosen. */
export function shelf(label: string, items: readonly Shelved[], ...chosen: Child[]): Tag {
  const links = items.map(({ place, current, title, detail }) =>
    h(
      "a",
      {
        key: JSON.stringify(place),
        attrs: { "href": linkTo(place), "aria-current": current && "true" },
      },
      el("span.line", title),
      el("span.dim", detail),
    )
  );
  return el(
    "div.shelf",
    h("nav", { attrs: { "aria-label": label } }, links),
    el("div.chosen", chosen),
  );
}
