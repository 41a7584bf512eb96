// The slider and the budget box.

const LINEAR_LENGTHS = 300;
const slider = byId("length");
const lastIndex = lengths.length - 1;
const sizesIn = { words: lengths, characters: data.characters };
let budget; // the number and unit that were asked for

const whyChosen = () =>
  lastIndex ? `The model chose ${counted(lengths[data.chosen], "word")}: ${data.whyChosen}.` : "This document has only one length.";

// Past a few hundred lengths the slider speeds up as it goes, so that short ones have more of its travel.
function indexAt(position) {
  const [share, linear] = [position / (lastIndex || 1), Math.min(lastIndex, LINEAR_LENGTHS)];
  return Math.round(linear * share + (lastIndex - linear) * share ** 3);
}

function positionOf(index) {
  let [low, high] = [0, lastIndex];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (indexAt(middle) < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

const indexWithin = ({ size, unit }) => Math.max(0, sizesIn[unit].findLastIndex((each) => each <= size));

function setLength(wanted) {
  const [index, unit] = [Math.min(Math.max(wanted, 0), lastIndex), byId("unit").value];
  budget = { size: sizesIn[unit][index], unit, isTyped: false };
  byId("budget").value = budget.size;
  update(index);
}

function setBudget(size, unit) {
  budget = { size, unit, isTyped: true };
  update(indexWithin(budget));
}

// The address holds the length: the budget if one was typed.
const lengthAsHash = () => (budget.isTyped ? `#${budget.unit}=${budget.size}` : `#words=${lengths[draft.index]}`);

function readHash() {
  const [, unit, size] = location.hash.match(/^#(words|characters)=(\d{1,9})$/) ?? [];
  if (!unit) return setLength(data.opening);
  [byId("unit").value, byId("budget").value] = [unit, size];
  setBudget(Number(size), unit);
}

function lengthNote() {
  const { size, unit, isTyped } = budget;
  const [own, asked] = [sizesIn[unit][draft.index], counted(size, unit.slice(0, -1))];
  const actual = unit === "words" ? draft.words : countCharacters(draft.text);
  if (own > size) return `Nothing fits in ${asked}: the shortest version has ${number(own)}.`;
  if (isTyped && actual > size) return `Your mends take the result ${number(actual - size)} over ${asked}.`;
  if (own < size && draft.index === lastIndex) return `The whole document fits in ${asked}.`;
  if (own < size) return `No version has exactly ${asked}. The longest that fits has ${number(own)}.`;
  if (actual !== own) return `${asked} before your mends.`;
  return draft.index === data.chosen ? whyChosen() : "";
}

function drawLength() {
  const words = `${number(draft.words)} of ${counted(data.sourceWords, "word")} (${percent(draft.words / data.sourceWords)})`;
  byId("count").textContent = `${words}, ${counted(countCharacters(draft.text), "character")}`;
  if (indexAt(slider.valueAsNumber) !== draft.index) slider.value = positionOf(draft.index);
  slider.setAttribute("aria-valuetext", words);
  byId("length-note").textContent = byId("length-note").title = lengthNote();
}

function setUpLength() {
  slider.max = lastIndex;
  slider.addEventListener("input", () => setLength(indexAt(slider.valueAsNumber)));
  slider.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    setLength(draft.index + step);
  });
  byId("budget").addEventListener("input", ({ target }) => {
    if (target.value && target.validity.valid) setBudget(target.valueAsNumber, byId("unit").value);
    else byId("length-note").textContent = "Give a whole number of at least 1.";
  });
  byId("unit").addEventListener("change", () => setLength(draft.index));
  byId("reset").textContent = `Chosen: ${number(lengths[data.chosen])}`;
  byId("reset").title = whyChosen();
  byId("reset").addEventListener("click", () => setLength(data.chosen));
  addEventListener("hashchange", readHash);
}
