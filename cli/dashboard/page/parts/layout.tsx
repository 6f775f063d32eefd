/** The pieces that several views are built from. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { keep, kept } from "../kept.ts";
import { linkTo } from "../place.ts";
import { type Place, state } from "../store.ts";
import { Prose } from "./marks.tsx";

/** A value of one part of the place, and its label. The default has the value "". */
export type Option = [value: string, label: string];

export interface ShelfItem {
  id: string;
  place: Place;
  current: boolean;
  title: ComponentChildren;
  detail: string;
}

export function Card(
  { title, aside, children }: {
    title?: string;
    aside?: ComponentChildren;
    children?: ComponentChildren;
  },
): VNode {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <h2 title={title}>{title}</h2>
          {aside}
        </header>
      )}
      {children}
    </section>
  );
}

/** Says what would be here, and how to get it. */
export function Empty({ title, help }: { title: string; help: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>
        <Prose text={help} />
      </p>
    </div>
  );
}

/** Stands where a view will be. The scroll of a view that one returns to waits until this is gone. */
export function Loading(): VNode {
  return <p class="loading" aria-busy="true">Loading…</p>;
}

/** Links that each set one part of the place, and make the changes in `also`. */
export function Choices(
  { part, label, options, also }: {
    part: keyof Place;
    label: string;
    options: Option[];
    also?: Place;
  },
): VNode {
  return (
    <nav class={`choices of-${part}`} aria-label={label}>
      {options.map(([value, text]) => (
        <a
          key={value}
          href={linkTo({ ...also, [part]: value })}
          aria-current={(state.place[part] ?? "") === value || undefined}
        >
          {text}
        </a>
      ))}
    </nav>
  );
}

/** Unfolds a list that starts short. `kept(name, false)` tells whether it is unfolded. */
export function ShowAll({ name, total }: { name: string; total: number }): VNode {
  const showsAll = kept(name, false);
  return (
    <button type="button" class="more" onClick={() => keep(name, !showsAll)}>
      {showsAll ? "Show fewer" : `Show all ${total}`}
    </button>
  );
}

/** A list that scrolls, starts at its end, and stays there while the person does. */
export function Log({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <div class="log" role="log" aria-label={label} aria-live="off" tabindex={0}>{children}</div>
  );
}

/** A list to choose from, beside what was chosen. */
export function Shelf(
  { label, items, children }: { label: string; items: ShelfItem[]; children: ComponentChildren },
): VNode {
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const current = list.current?.querySelector("[aria-current]");
    current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [items.find(({ current }) => current)?.id]);
  return (
    <div class="shelf">
      <nav aria-label={label} ref={list}>
        {items.map(({ id, place, current, title, detail }) => (
          <a key={id} href={linkTo(place)} aria-current={current || undefined}>
            <span class="line">{title}</span>
            <span class="dim">{detail}</span>
          </a>
        ))}
      </nav>
      <div class="chosen">{children}</div>
    </div>
  );
}
