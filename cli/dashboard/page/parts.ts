/** The pieces that several views are built from. */
import type { MemberView } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { compact } from "./format.ts";
import { linkTo, type Place, state } from "./state.ts";

/** A fenced block, which may be cut short, or the rows of a table. */
const ALIGNED = /^( *```[^`\n]*\n[^]*?(?:^ *```+\r?$\n?|(?![^]))|(?:\|.*\|\r?$\n?){2,})/m;

export function card(title: string, aside: Child, ...body: Child[]): Tag {
  const head = el("header", el("h2", title), aside);
  return h("section.card", { key: title, attrs: { "aria-label": title } }, head, body);
}

/** Says what would be here, and how to get it. */
export function empty(title: string, help: string): Tag {
  return el("div.empty", el("strong", title), el("p", prose(help)));
}

/** One of lmctl's own sentences, where backticks mark a command. */
export function prose(text: string): Child {
  return text.split(/`([^`]+)`/).map((part, i) => i % 2 ? el("code", part) : part);
}

/** An agent's or a person's text, to the letter. Code and tables get a font that keeps columns. */
export function verbatim(text: string): Tag {
  return el("div.text", text.split(ALIGNED).map((part, i) => i % 2 ? el("pre", part) : part));
}

export function notice(tone: "red" | "amber", text: string | null | undefined): Child {
  return text && h(`p.notice.${tone}`, { attrs: { role: "alert" } }, prose(text));
}

/** The state of a member, a lane or an op: a word, and a colour that the word decides. */
export function badge(name: string): Tag {
  return el(`span.badge.is-${name}`, name.replace("_", " "));
}

/** A member's state, for its colour. A usage limit isn't a failed task. */
export function toneOf(member: MemberView | undefined): string {
  const limited = member?.state === "failed" &&
    member.lastError?.errorKind === "upstream_throttled";
  return limited ? "throttled" : member?.state ?? "idle";
}

export function dot(name: string): Tag {
  return el(`span.dot.is-${name}`);
}

/** How full a member's context is. */
export function gauge({ alias, contextTokens, contextWindow, hints }: MemberView): Tag {
  if (contextTokens === null || !contextWindow) {
    const title = contextTokens === null ? "The provider doesn't tell" : "The window isn't known";
    return h("span.gauge", { attrs: { title } }, el("span.figure", compact(contextTokens)));
  }
  const percent = Math.round(100 * contextTokens / contextWindow);
  const attrs = {
    "role": "meter",
    "aria-label": `${alias}'s context`,
    "aria-valuenow": Math.min(percent, 100),
    "title": `${compact(contextTokens)} of ${compact(contextWindow)} tokens`,
  };
  return h(
    `span.gauge${hints.includes("refresh") ? ".full" : ""}`,
    { attrs },
    h("span.meter", { vars: { share: `${percent}%` } }),
    el("span.figure", `${percent}%`),
  );
}

/** Links that set one part of the place. The first is the default, with the value "". */
export function choices(part: keyof Place, label: string, options: [string, string][]): Tag {
  const links = options.map(([value, text]) => {
    const current = (state.place[part] ?? "") === value && "true";
    return h("a", {
      attrs: {
        "href": linkTo({ [part]: value, ...part === "tab" && { member: "" } }),
        "aria-current": current,
      },
    }, text);
  });
  return h(`nav.choices.of-${part}`, { attrs: { "aria-label": label } }, links);
}

/** A list that scrolls, starts at its end, and stays there while the person does. */
export function log(key: string, label: string, ...entries: Child[]): Tag {
  const attrs = { "role": "log", "aria-label": label, "aria-live": "off", "tabindex": 0 };
  return h("div.log", { key, attrs }, entries);
}
