// The data, its indexes, and what every pane uses. Ranges are half-open, in tokens.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { tokens, lengths, sentenceBounds, wording } = data;
const sentenceCount = sentenceBounds.length - 1;
const RISKY = 0.15;
const HUGE = 20000; // words, past which only what is in sight is laid out

const is = Object.fromEntries(data.traitNames.map((name, bit) => [name, (token) => (data.traits[token] >> bit) & 1]));
const ground = ([first, end, kind, reason, risk]) => ({ first, end, kind: wording[kind], reason: wording[reason], risk });
const rangeOf = (sentence) => ({ first: sentenceBounds[sentence], end: sentenceBounds[sentence + 1] });
const sameRange = (a, b) => a.first === b.first && a.end === b.end;
const contains = (outer, inner) => outer.first <= inner.first && inner.end <= outer.end;
const sizeOf = (range) => range.end - range.first;

const sentenceOf = new Int32Array(tokens.length);
for (let at = 0; at < sentenceCount; at++) sentenceOf.fill(at, sentenceBounds[at], sentenceBounds[at + 1]);

const blockOf = [];
const blocks = data.blocks.map(([first, kind, marker, depth, paragraph], index) => {
  const block = { first, end: data.blocks[index + 1]?.[0] ?? tokens.length, kind, marker, depth, paragraph };
  for (const sentence of sentencesIn(block)) blockOf[sentence] = block;
  return block;
});

// By sentence, smallest first.
const phrasesOf = Array.from({ length: sentenceCount }, () => []);
for (const phrase of data.phrases.map(ground).sort((a, b) => sizeOf(a) - sizeOf(b))) {
  phrasesOf[sentenceOf[phrase.first]].push(phrase);
}

const linksTo = Array.from({ length: sentenceCount }, () => []);
const linksFrom = Array.from({ length: sentenceCount }, () => []);
for (const [source, target, risk, likely] of data.links.sort((a, b) => b[2] - a[2])) {
  linksTo[target].push({ other: source, risk, likely });
  linksFrom[source].push({ other: target, risk, likely });
}

function sentencesIn({ first, end }) {
  return Array.from({ length: sentenceOf[end - 1] - sentenceOf[first] + 1 }, (_, at) => sentenceOf[first] + at);
}

function some({ first, end }, test) {
  for (let token = first; token < end; token++) if (test(token)) return true;
  return false;
}

function textOf({ first, end }) {
  let text = "";
  for (let token = first; token < end; token++) text += (token > first && is.spaced(token) ? " " : "") + tokens[token];
  return text;
}

function excerpt({ first, end }, most = 9) {
  let limit = Math.min(end, first + most);
  while (limit < end && !is.spaced(limit)) limit++;
  const text = textOf({ first, end: limit });
  return text.slice(0, 14 * most).replace(/[\ud800-\udbff]$/, "") + (limit < end || text.length > 14 * most ? "…" : "");
}

// As Python's str.split() counts, which differs from \s.
const countWords = (text) => text.match(/[^\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+/g)?.length ?? 0;
const countCharacters = (text) => text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
const formatter = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const number = (value) => formatter.format(value).replace(/^-0$/, "0");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * Math.min(share, 1))}%`;
}

function add(parent, tag, text = "", className = "") {
  const element = document.createElement(tag);
  if (text) element.textContent = text;
  if (className) element.className = className;
  parent?.append(element);
  return element;
}

function addButton(parent, text, className, action) {
  const button = add(parent, "button", text, className);
  button.type = "button";
  button.addEventListener("click", action);
  return button;
}

function makeFocusable(element, role) {
  element.tabIndex = -1;
  element.setAttribute("role", role);
  return element;
}

// Scrolls only the pane, and only if the start of the element is out of sight.
function bringIntoView(element, pane) {
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || Math.min(inner.bottom, inner.top + outer.height / 2) > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

// A pane is one stop for Tab. The arrow keys move among its items; up and down move among groups of them.
function rove(pane, selector, groupOf = (item) => item) {
  pane.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: 1, End: -1 }[event.key];
    if (!step || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const sideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
    if (sideways && canScroll(event.target.closest(".verbatim"), step)) return;
    event.preventDefault();
    const items = [...pane.querySelectorAll(selector)].filter((item) => !item.closest("[hidden]"));
    let at = event.key === "Home" || event.key === "End" ? -1 : items.indexOf(event.target);
    if (at < 0) {
      const picked = event.target === pane && event.key.startsWith("Arrow") && items.find((item) => item.matches(".picked"));
      return (picked || items.at(event.key === "End" ? -1 : 0))?.focus();
    }
    do at += step;
    while (!sideways && items[at] && groupOf(items[at]) === groupOf(event.target));
    while (!sideways && items[at] && items[at - 1] && groupOf(items[at - 1]) === groupOf(items[at])) at--;
    items[at]?.focus();
  });
  // Shift+Tab from an item leaves the pane, and does not stop at it.
  pane.addEventListener("focusin", (event) => (pane.tabIndex = event.target === pane ? 0 : -1));
  pane.addEventListener("focusout", () => (pane.tabIndex = 0));
}

function canScroll(box, step) {
  return box && (step > 0 ? box.scrollLeft + box.clientWidth < box.scrollWidth - 1 : box.scrollLeft > 0);
}
