// What the editor has selected and mended, and the start of the page.

const wide = matchMedia("(min-width: 56rem)");
const saved = history.state?.fingerprint === data.fingerprint ? history.state : {};
let mends = saved.mends ?? [];
const earlierMends = saved.earlierMends ?? [];
let selection = null;
let pendingSave;
let isKeyHeld = false;

function update(index) {
  draft = makeDraft(index, mends);
  holdingStill(drawSource);
  drawResult();
  drawTree();
  drawScore();
  drawLength();
  markSource(selection, "picked");
  markResult(selection, false);
  showWhy(selection);
  byId("undo").disabled = !earlierMends.length;
  byId("clear").disabled = !mends.length;
  byId("risky").textContent = counted(riskyCuts.length, "risky cut");
  byId("risky").disabled = !riskyCuts.length;
  save();
}

// Browsers limit how often a page may write to its history, and a drag or a held key would pass that limit.
function save() {
  const write = () => history.replaceState({ fingerprint: data.fingerprint, mends, earlierMends }, "", lengthAsHash());
  clearTimeout(pendingSave);
  if (isKeyHeld || slider.matches(":active")) pendingSave = setTimeout(write, 150);
  else if (location.hash || mends.length || budget.isTyped || draft.index !== data.opening) write();
}

function point(range) {
  markSource(range, "pointed");
  showWhy(range ?? selection);
}

function select(range, reveal = false) {
  selection = range;
  if (reveal) revealInSource(range);
  markSource(range, "picked");
  markResult(range, true);
  markTree(range);
  showWhy(range);
}

// Focus alone would select the smallest phrase at that place.
function goTo(range) {
  revealInSource(range);
  spansIn(range)[0].focus();
  select(range);
}

function setMends(next) {
  const hadFocus = source.contains(document.activeElement);
  mends = next;
  update(draft.index);
  if (hadFocus && selection) goTo(selection);
  else markResult(selection, true);
}

// Mending the same range twice takes the first mend away.
function mendSelection() {
  const keep = !isKept(selection);
  const others = mends.filter((mend) => !sameRange(mend, selection));
  const suffices = others.length < mends.length && hasWord(makeDraft(draft.index, others).on, selection.first, selection.end) === keep;
  earlierMends.push(mends);
  setMends(suffices ? others : [...others, newMend(selection, keep)]);
}

function widenSelection() {
  select(widerThan(selection) ?? selection);
}

function undo() {
  if (earlierMends.length) setMends(earlierMends.pop());
}

function showPane(name) {
  document.body.dataset.pane = name;
  for (const tab of byId("tabs").children) tab.setAttribute("aria-pressed", tab.value === name);
  if (selection) select(selection);
}

function drawNotes() {
  for (const note of data.notes) add(byId("notes"), "li", note);
  if (data.keep.length) add(add(byId("notes"), "li", "Always kept: "), "span", data.keep.join(", "), "term");
  if (data.focus) add(add(byId("notes"), "li", "Focus: "), "span", data.focus, "focus");
}

document.body.classList.toggle("huge", data.sourceWords > HUGE);
byId("risky").hidden = !data.hasRisk;
for (const setUp of [drawNotes, setUpSource, setUpResult, setUpTree, setUpScore, setUpLength, readHash]) setUp();
showPane(wide.matches ? "tree" : "result");
wide.addEventListener("change", () => showPane(wide.matches ? "tree" : "result"));
for (const tab of byId("tabs").children) tab.addEventListener("click", () => showPane(tab.value));
byId("mend").addEventListener("click", mendSelection);
byId("wider").addEventListener("click", widenSelection);
byId("undo").addEventListener("click", undo);
byId("clear").addEventListener("click", () => {
  earlierMends.push(mends);
  setMends([]);
});
byId("risky").addEventListener("click", () => goTo(riskyCuts.find((cut) => cut.first > (selection?.first ?? -1)) ?? riskyCuts[0]));
for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => (isKeyHeld = event.repeat), true);
addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.target === byId("budget")) return;
  event.preventDefault();
  undo();
});
