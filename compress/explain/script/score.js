// The score against length, and its terms.

const lowest = data.logProbs.reduce((a, b) => Math.min(a, b));
const highest = data.logProbs.reduce((a, b) => Math.max(a, b));
const plotX = (index) => (100 * lengths[index]) / data.sourceWords;
const plotY = (index) => (100 * (highest - data.logProbs[index])) / (highest - lowest || 1);

function placeOnPlot(dot, index) {
  dot.style.left = `${plotX(index)}%`;
  dot.style.top = `${plotY(index)}%`;
}

function setUpScore() {
  const stride = Math.ceil(lengths.length / 2000);
  const points = lengths.flatMap((_, index) => (index % stride ? [] : `${plotX(index)},${plotY(index)}`));
  byId("curve").setAttribute("points", points.join(" "));
  for (const value of [highest, lowest]) add(byId("y-axis"), "span", number(value));
  for (const label of ["0", counted(data.sourceWords, "word")]) add(byId("x-axis"), "span", label);
  placeOnPlot(byId("chosen-point"), data.chosen);
  byId("why-chosen").textContent = `○ ${whyChosen()}`;
  byId("plot").addEventListener("click", (event) => {
    const { left, width } = byId("plot").getBoundingClientRect();
    const words = ((event.clientX - left) / width) * data.sourceWords;
    setLength(lengths.findLastIndex((length) => length <= words));
  });
}

function drawScore() {
  placeOnPlot(byId("point"), draft.index);
  const distance = (index) => Math.abs(index - draft.index);
  const nearest = Object.keys(data.terms).map(Number).reduce((a, b) => (distance(b) < distance(a) ? b : a));
  byId("components").replaceChildren();
  const terms = data.termNames.map((name, term) => [name, data.terms[nearest][term]]);
  for (const [name, value] of [["Total", data.logProbs[nearest]], ...terms]) {
    const pair = add(byId("components"), "div");
    add(pair, "dt", name);
    add(pair, "dd", number(value));
  }
  byId("terms-note").textContent =
    `The score at ${counted(lengths[nearest], "word")}${mends.length ? ", before your mends" : ""}. Higher is better.` +
    (nearest === draft.index ? "" : " A long document has its terms for a sample of lengths, and this is the nearest.");
}
