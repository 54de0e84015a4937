// The drawn tree with its tools, its keys and what a screen reader hears of it.

import { headline } from "./card.js";
import { fill, h } from "./dom.js";
import { Drawing } from "./drawing.js";
import { actionText, brief, editWords } from "./format.js";
import { icon } from "./icons.js";
import { button, iconButton } from "./widgets.js";

const keys = "Arrow keys move between nodes. Space collapses a branch. Plus and minus zoom, and F fits the tree.";

export class TreeView {
  #announced = 0;

  /** @param {Tree} tree @param {(item: Item) => void} choose @param {AbortSignal} signal */
  constructor(tree, choose, signal) {
    this.tree = tree;
    this.choose = choose;
    const drawing = new Drawing(tree, choose, signal);
    this.drawing = drawing;
    this.cursor = h("div", { class: "unseen", role: "treeitem", "aria-selected": "true" });
    this.area = h(
      "div",
      {
        class: "canvas",
        role: "tree",
        tabindex: 0,
        "aria-label": "The run's tree",
        "aria-description": keys,
        onkeydown: (event) => this.#press(event),
      },
      drawing.canvas,
      this.cursor,
    );
    const zoom = h(
      "div",
      "zoom",
      iconButton("minus", "Zoom out (-)", () => drawing.zoom(1 / 1.4)),
      iconButton("plus", "Zoom in (+)", () => drawing.zoom(1.4)),
      iconButton("fit", "Fit the tree (F)", () => drawing.fit()),
    );
    this.element = h("div", "drawing column", this.area, h("div", "foot", legend(), zoom));
    this.tools = h(
      "div",
      "tools",
      toggle("Collapse", "Collapse the branches off the path to the answer", (on) =>
        drawing.collapse((item) => on && !item.won && item !== tree.root),
      ),
      toggle("Hide ended", "Hide dropped, merged and rejected nodes", (on) => {
        drawing.hideEnded = on;
        drawing.arrange();
      }),
    );
  }

  /** @param {Run} run @param {Item} selected */
  update(run, selected) {
    this.drawing.cards.problem = run.problem;
    this.drawing.arrange();
    this.#announce(selected);
  }

  /** @param {Item} item */
  show(item) {
    this.drawing.show(item);
    this.#announced++;
    this.#announce(item);
  }

  /** One element stands for the selected node. A screen reader reads it again when its ID changes. @param {Item} item */
  #announce(item) {
    const { node } = item;
    const siblings = item.parent?.children ?? [item];
    const words = [
      brief(headline(item, this.drawing.cards.problem), 300),
      node.thought && node.action && brief(actionText(node.action), 200),
      item.rating && `${item.rating.name.toLowerCase()} ${item.rating.text}`,
      node.fate,
      node.verified && (this.tree.run?.schema_only ? "fits the schema" : "verified"),
      node.edit && editWords[node.edit],
      item.won && "on the path to the answer",
    ];
    Object.assign(fill(this.cursor, words.filter(Boolean).join(", ")), {
      id: `cursor-${this.#announced}`,
      ariaLevel: String(item.depth + 1),
      ariaPosInSet: String(siblings.indexOf(item) + 1),
      ariaSetSize: String(siblings.length),
      ariaExpanded: item.children.length > 0 ? String(!item.collapsed) : null,
    });
    this.area.setAttribute("aria-activedescendant", this.cursor.id);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { drawing, tree } = this;
    const item = tree.selected;
    if (!item || event.ctrlKey || event.metaKey || event.altKey) return;
    const column = drawing.columns[item.depth] ?? [];
    /** @param {Item | undefined} to */
    const go = (to) => to && this.choose(to);
    const fold = () => {
      drawing.toggle(item);
      this.#announce(item);
    };
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowUp: () => go(column[column.indexOf(item) - 1]),
      ArrowDown: () => go(column[column.indexOf(item) + 1]),
      ArrowLeft: () => go(item.parent),
      ArrowRight: () => (item.collapsed ? fold() : go(item.shown.find(({ won }) => won) ?? item.shown[0])),
      Home: () => go(tree.root),
      End: () => go(tree.answer ?? [...tree.items.values()].at(-1)),
      " ": fold,
      "+": () => drawing.zoom(1.4),
      "=": () => drawing.zoom(1.4),
      "-": () => drawing.zoom(1 / 1.4),
      f: () => drawing.fit(),
      F: () => drawing.fit(),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }
}

/** @param {string} label @param {string} title @param {(on: boolean) => void} change */
function toggle(label, title, change) {
  const element = button(label, () => {
    element.ariaPressed = String(element.ariaPressed !== "true");
    change(element.ariaPressed === "true");
  });
  return Object.assign(element, { title, ariaPressed: "false" });
}

const legend = () =>
  h(
    "ul",
    { class: "legend wrap faint", "aria-label": "Legend" },
    h("li", "row", h("i", "key path"), "Path to the answer"),
    h("li", "row", h("i", "key values"), "Worse to better"),
    h("li", "row", h("i", "key ended"), "Dropped"),
    h("li", "row", icon("merge"), "Merged"),
    h("li", "row bad", icon("close"), "Rejected"),
    h("li", "row person", icon("edit"), "Edited"),
  );
