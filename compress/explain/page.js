"use strict";

const MAX_INDENT = 14;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { pieces, lengths, logProbs, runs } = data;
const slider = byId("length");
const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

// Each piece of the source is drawn in the document and again in the tree.
const drawings = pieces.map(() => []);
const blank = pieces.map((piece) => !piece.trim());
let struck = new Uint8Array(pieces.length);

function drawPieces(parent, first, end) {
  for (let index = first; index < end; index++) drawings[index].push(add(parent, "span", pieces[index]));
}

function drawDocument() {
  for (const [first, end, kind] of data.blocks) drawPieces(add(byId("source"), "div", "", kind), first, end);
  for (const note of data.notes) add(byId("notes"), "li", note);
}

function drawTree() {
  for (const [depth, relation, nucleus, isEdu, first, end] of data.tree) {
    const row = add(byId("tree"), "div");
    row.setAttribute("role", "listitem");
    row.setAttribute("aria-level", depth + 1);
    row.style.setProperty("--depth", Math.min(depth, MAX_INDENT));
    const level = depth > MAX_INDENT ? ` (level ${depth + 1})` : "";
    add(row, "span", `${nucleus ? "●" : "○"} ${relation === "span" ? "" : relation}${level}`, "relation");
    if (isEdu) drawPieces(row, first, end);
  }
}

const lowest = logProbs.reduce((a, b) => Math.min(a, b));
const highest = logProbs.reduce((a, b) => Math.max(a, b));
const plotX = (index) => (100 * lengths[index]) / data.sourceWords;
const plotY = (index) => (100 * (highest - logProbs[index])) / (highest - lowest || 1);

function place(point, index) {
  point.style.left = `${plotX(index)}%`;
  point.style.top = `${plotY(index)}%`;
}

function drawPlot() {
  byId("curve").setAttribute("points", lengths.map((_, index) => `${plotX(index)},${plotY(index)}`).join(" "));
  for (const value of [highest, lowest]) add(byId("y-axis"), "span", number(value));
  for (const label of ["0", `${number(data.sourceWords)} words`]) add(byId("x-axis"), "span", label);
  place(byId("chosen-point"), data.chosen);
}

function compressionAt(words) {
  const cut = new Uint8Array(pieces.length).fill(1);
  let text = "";
  for (let run = 0; run < runs.variant.length; run++) {
    if (words < runs.shortest[run] || words > runs.longest[run]) continue;
    const [sentence, edges] = data.variants[runs.variant[run]];
    text += data.gaps[runs.gap[run]] + sentence;
    for (let edge = 0; edge < edges.length; edge += 2) cut.fill(0, edges[edge], edges[edge + 1]);
  }
  // A space is struck only between two deleted pieces.
  return { text, cut: cut.map((value, index) => (blank[index] ? cut[index - 1] & cut[index + 1] : value)) };
}

function show(index) {
  const words = lengths[index];
  const { text, cut } = compressionAt(words);
  cut.forEach((value, piece) => {
    if (value !== struck[piece]) for (const span of drawings[piece]) span.className = value ? "cut" : "";
  });
  struck = cut;
  byId("result").textContent = text;
  byId("copy").textContent = "Copy";

  const share = Math.round((100 * words) / data.sourceWords);
  byId("count").textContent = `${number(words)} of ${number(data.sourceWords)} words (${share}%)`;
  slider.value = index;
  slider.setAttribute("aria-valuetext", byId("count").textContent);

  place(byId("point"), index);
  byId("components").replaceChildren();
  for (const [name, value] of Object.entries({ total: logProbs[index], ...data.components[words] })) {
    const pair = add(byId("components"), "div");
    add(pair, "dt", name.replaceAll("_", " "));
    add(pair, "dd", number(value, 1));
  }
}

async function copy() {
  try {
    await navigator.clipboard.writeText(byId("result").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // The clipboard is closed to pages served over plain HTTP.
    getSelection().selectAllChildren(byId("result"));
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  }
}

drawDocument();
drawTree();
drawPlot();
slider.max = lengths.length - 1;
slider.addEventListener("input", () => show(slider.valueAsNumber));
byId("reset").textContent = `Chosen: ${number(lengths[data.chosen])}`;
byId("reset").title = "Go to the length that the model chose";
byId("reset").addEventListener("click", () => show(data.chosen));
byId("copy").addEventListener("click", copy);
byId("plot").addEventListener("click", (event) => {
  const { left, width } = byId("plot").getBoundingClientRect();
  const words = ((event.clientX - left) / width) * data.sourceWords;
  show(Math.max(0, lengths.findLastIndex((length) => length <= words)));
});
show(data.opening);
