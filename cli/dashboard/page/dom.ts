/// <reference lib="dom" />
/**
 * The page is described whole each time, and only what differs is changed, so focus, selection,
 * scroll and typed text stay. A string can only become a text node, never markup.
 */

export type Child = Tag | string | false | null | undefined | Child[];

export interface Props {
  /** Tells a tag from its siblings when the list changes. */
  key?: string | number;
  /** Custom properties, without their dashes. The policy allows no `style` attribute. */
  vars?: Record<string, string | number>;
  on?: { [Type in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Type]) => void };
  attrs?: Record<string, string | number | boolean | undefined>;
}

export interface Tag extends Props {
  name: string;
  classes: string;
  children: (Tag | string)[];
}

const SVG_NAMES = ["svg", "path"];
const drawn = new WeakMap<Node, Tag>();

/** Describes an element, as in `h("p.note.red", {}, "text")`. */
export function h(selector: string, props: Props, ...children: Child[]): Tag {
  const [name, ...classes] = selector.split(".");
  return { ...props, name, classes: classes.join(" "), children: flatten(children) };
}

/** An element that has only classes and children. */
export function el(selector: string, ...children: Child[]): Tag {
  return h(selector, {}, children);
}

/** Makes an element's children match a description. */
export function patch(parent: Element, children: readonly (Tag | string)[]): void {
  const free = Map.groupBy(parent.childNodes, (node) => identity(drawn.get(node) ?? node.nodeName));
  const nodes = children.map((child) =>
    free.get(identity(typeof child === "string" ? "#text" : child))?.shift() ?? create(child)
  );
  // Removing first means that what stays is never moved, which would blur it.
  for (const unused of [...free.values()].flat()) unused.remove();
  let place = parent.firstChild;
  children.forEach((child, i) => {
    const node = nodes[i];
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
    if (typeof child === "string") {
      if (node.nodeValue !== child) node.nodeValue = child;
    } else if (node instanceof HTMLElement || node instanceof SVGElement) update(node, child);
  });
}

function flatten(child: Child): (Tag | string)[] {
  return Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
}

/** A tag's first class says what it is, and the others what state it is in. */
function identity(tag: Tag | string): string {
  return typeof tag === "string" ? tag : `${tag.name}.${tag.classes.split(" ")[0]} ${tag.key}`;
}

function create(child: Tag | string): ChildNode {
  if (typeof child === "string") return new Text(child);
  return SVG_NAMES.includes(child.name)
    ? document.createElementNS("http://www.w3.org/2000/svg", child.name)
    : document.createElement(child.name);
}

function update(node: HTMLElement | SVGElement, tag: Tag): void {
  const before = drawn.get(node);
  drawn.set(node, tag);
  if (tag.classes !== (before?.classes ?? "")) node.setAttribute("class", tag.classes);
  for (const name in { ...before?.attrs, ...tag.attrs }) {
    const value = tag.attrs?.[name];
    if (value === before?.attrs?.[name]) continue;
    if (value === undefined || value === false) node.removeAttribute(name);
    else node.setAttribute(name, String(value));
  }
  for (const name in { ...before?.vars, ...tag.vars }) {
    const value = tag.vars?.[name];
    if (value !== before?.vars?.[name]) node.style.setProperty(`--${name}`, String(value ?? ""));
  }
  for (const [type, listener] of listenersOf(before)) node.removeEventListener(type, listener);
  for (const [type, listener] of listenersOf(tag)) node.addEventListener(type, listener);
  patch(node, tag.children);
}

function listenersOf(tag: Tag | undefined): [string, (event: Event) => void][] {
  const on: object = tag?.on ?? {};
  return Object.entries(on);
}
