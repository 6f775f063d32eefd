/** The page's files, imported as text so that they are in the bundle. */
import time from "../../team/time.ts" with { type: "text" };
import words from "../../team/words.ts" with { type: "text" };
import api from "./page/api.ts" with { type: "text" };
import board from "./page/board.ts" with { type: "text" };
import calls from "./page/calls.ts" with { type: "text" };
import composer from "./page/composer.ts" with { type: "text" };
import cost from "./page/cost.ts" with { type: "text" };
import dom from "./page/dom.ts" with { type: "text" };
import flows from "./page/flows.ts" with { type: "text" };
import format from "./page/format.ts" with { type: "text" };
import frame from "./page/frame.ts" with { type: "text" };
import graph from "./page/graph.ts" with { type: "text" };
import icon from "./page/icon.svg" with { type: "text" };
import inbox from "./page/inbox.ts" with { type: "text" };
import index from "./page/index.html" with { type: "text" };
import keys from "./page/keys.ts" with { type: "text" };
import main from "./page/main.ts" with { type: "text" };
import panel from "./page/panel.ts" with { type: "text" };
import parts from "./page/parts.ts" with { type: "text" };
import scale from "./page/scale.ts" with { type: "text" };
import scroll from "./page/scroll.ts" with { type: "text" };
import shelf from "./page/shelf.ts" with { type: "text" };
import state from "./page/state.ts" with { type: "text" };
import summary from "./page/summary.ts" with { type: "text" };
import boardCss from "./styles/board.css" with { type: "text" };
import callsCss from "./styles/calls.css" with { type: "text" };
import chartsCss from "./styles/charts.css" with { type: "text" };
import frameCss from "./styles/frame.css" with { type: "text" };
import panelCss from "./styles/panel.css" with { type: "text" };
import shelfCss from "./styles/shelf.css" with { type: "text" };
import themeCss from "./styles/theme.css" with { type: "text" };

/** Each file by its name, which no two may share. */
export const FILES: ReadonlyMap<string, string> = new Map([
  ["time.ts", time],
  ["words.ts", words],
  ["api.ts", api],
  ["board.ts", board],
  ["calls.ts", calls],
  ["composer.ts", composer],
  ["cost.ts", cost],
  ["dom.ts", dom],
  ["flows.ts", flows],
  ["format.ts", format],
  ["frame.ts", frame],
  ["graph.ts", graph],
  ["icon.svg", icon],
  ["inbox.ts", inbox],
  ["index.html", index],
  ["keys.ts", keys],
  ["main.ts", main],
  ["panel.ts", panel],
  ["parts.ts", parts],
  ["scale.ts", scale],
  ["scroll.ts", scroll],
  ["shelf.ts", shelf],
  ["state.ts", state],
  ["summary.ts", summary],
  ["board.css", boardCss],
  ["calls.css", callsCss],
  ["charts.css", chartsCss],
  ["frame.css", frameCss],
  ["panel.css", panelCss],
  ["shelf.css", shelfCss],
  ["theme.css", themeCss],
]);
