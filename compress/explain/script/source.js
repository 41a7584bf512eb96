// The document, with cuts struck through and long runs of them folded.

const FOLD_FROM = 1000; // words of a document that opens folded
const LEAST_FOLD = 3; // sentences
const source = byId("source");
const drawn = []; // by sentence: its element, how it was last drawn, and the fold that starts there
const unfolded = new Uint8Array(sentenceCount);
let riskyCuts = [];

function setUpSource() {
  for (const block of blocks) {
    block.element = add(source, "div", "", block.kind);
    if (block.depth) block.element.style.setProperty("--depth", block.depth);
    if (block.marker.trim()) block.markerElement = add(block.element, "span", `${block.marker.trim()} `, "marker");
    for (const sentence of sentencesIn(block)) drawn[sentence] = { element: add(block.element, "span") };
  }
  byId("fold").checked = data.sourceWords > FOLD_FROM;
  byId("fold").addEventListener("change", () => {
    unfolded.fill(0);
    holdingStill(drawSource);
  });
  rove(source, ".phrase, .fold", (item) => (item.range ? item.parentNode : item));
  source.addEventListener("pointerover", ({ target, pointerType }) => {
    if (target.range && pointerType !== "touch") point(phraseAt(target.range.first));
  });
  source.addEventListener("pointerleave", () => point(null));
  const pick = ({ target }) => target.range && select(phraseAt(target.range.first));
  source.addEventListener("focusin", pick);
  source.addEventListener("click", pick);
  source.addEventListener("keydown", (event) => {
    const action = { Enter: mendSelection, " ": mendSelection, w: widenSelection }[event.key];
    if (!action || !event.target.range || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

function drawSentence(sentence, cuts) {
  const { first, end } = rangeOf(sentence);
  const risky = cuts.filter((cut) => cut.risk >= RISKY);
  const look = `${draft.on.subarray(first, end).join("")} ${draft.mended.subarray(first, end).join("")} ${risky.map((cut) => cut.first)}`;
  const { element } = drawn[sentence];
  if (drawn[sentence].look === look) return;
  drawn[sentence].look = look;
  element.replaceChildren();
  let [span, phrase] = [null, null];
  for (let token = first; token < end; token++) {
    const own = phraseAt(token);
    const classes = [
      "phrase",
      !draft.on[token] && "cut",
      risky.some((cut) => sameRange(cut, own)) && "risky",
      (draft.mended[token] === STRUCK || (draft.mended[token] === RESTORED && draft.on[token])) && "mended",
      is.required(token) && "term",
      is.focused(token) && "focus",
    ].filter(Boolean).join(" ");
    if (span?.className !== classes || !sameRange(own, phrase) || is.startsUnit(token)) {
      // A space takes on a look only between two phrases that have it.
      const space = is.spaced(token) && token > blockOf[sentence].first ? " " : "";
      if (span?.className === classes) span.append(space);
      else if (space) element.append(space);
      span = makeFocusable(add(element, "span", tokens[token], classes), "button");
      if (!draft.on[token]) span.setAttribute("aria-roledescription", "cut phrase");
      [span.range, phrase] = [{ first: token, end: token + 1 }, own];
    } else {
      span.firstChild.appendData((is.spaced(token) ? " " : "") + tokens[token]);
      span.range.end++;
    }
  }
}

function drawFold(first, end) {
  const fold = addButton(null, `${number(end - first)} sentences cut: ${excerpt(rangeOf(first), 5)}`, "fold", () => {
    unfolded.fill(1, first, end);
    holdingStill(drawSource);
    spansIn(rangeOf(first))[0].focus({ preventScroll: true });
  });
  fold.tabIndex = -1;
  fold.setAttribute("aria-expanded", false);
  fold.end = end;
  drawn[first].element.before(fold);
  return fold;
}

function drawSource() {
  const cuts = drawn.map((_, sentence) => cutsIn(sentence));
  riskyCuts = cuts.flat().filter((cut) => cut.risk >= RISKY);
  const folding = byId("fold").checked;
  const foldable = cuts.map(([cut], at) => folding && !unfolded[at] && cut && sameRange(cut, rangeOf(at)) && !cut.byHand && !(cut.risk >= RISKY));
  const inSight = new Set();
  for (let first = 0, end = 1; first < sentenceCount; first = end++) {
    while (foldable[first] && foldable[end]) end++;
    const folded = end - first >= LEAST_FOLD;
    for (let sentence = first; sentence < end; sentence++) {
      const own = drawn[sentence];
      const foldEnd = folded && sentence === first ? end : undefined;
      if (own.fold?.end !== foldEnd) {
        own.fold?.remove();
        own.fold = foldEnd && drawFold(first, end);
      }
      if (own.element.hidden !== folded) own.element.hidden = folded;
      if (!folded) drawSentence(sentence, cuts[sentence]);
      if (!folded || foldEnd) inSight.add(blockOf[sentence]);
    }
  }
  for (const block of blocks) {
    if (block.element.hidden === inSight.has(block)) block.element.hidden = !inSight.has(block);
    block.markerElement?.classList.toggle("cut", !some(block, (token) => draft.on[token]));
  }
}

// Folds come and go with the length, so the first sentence in sight is held where it is.
function holdingStill(redraw) {
  if (!source.scrollTop) return redraw();
  const standIn = (sentence) => {
    while (drawn[sentence].element.hidden && !drawn[sentence].fold) sentence--;
    return (drawn[sentence].fold ?? drawn[sentence].element).getBoundingClientRect();
  };
  const edge = source.getBoundingClientRect().top;
  let [low, high] = [0, sentenceCount - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (standIn(middle).bottom > edge) high = middle;
    else low = middle + 1;
  }
  const before = standIn(low).top;
  redraw();
  source.scrollTop += standIn(low).top - before;
}

function spansIn(range) {
  return sentencesIn(range)
    .flatMap((sentence) => (drawn[sentence].element.hidden ? [] : [...drawn[sentence].element.children]))
    .filter((span) => span.range.first < range.end && range.first < span.range.end);
}

function markSource(range, className) {
  for (const span of source.querySelectorAll(`.${className}`)) span.classList.remove(className);
  for (const span of range ? spansIn(range) : []) span.classList.add(className);
}

function revealInSource(range) {
  const sentence = sentenceOf[range.first];
  if (drawn[sentence].element.hidden) {
    unfolded[sentence] = 1;
    drawSource();
  }
  bringIntoView(spansIn(range)[0], source);
}
