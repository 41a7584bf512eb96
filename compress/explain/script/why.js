// Which phrase a token belongs to, and why that phrase is cut or kept.

const KINDS = {
  modifier: "describing word", conjunct: "list member", connective: "link word", filler: "word",
  repeat: "repeated sentence", junk: "filler", block: "table or code",
};

const asSentence = (reason) => `${reason[0].toUpperCase()}${reason.slice(1)}. `;

function phraseAt(token) {
  const sentence = rangeOf(sentenceOf[token]);
  const point = { first: token, end: token + 1 };
  if (!draft.on[token]) {
    const alike = (other) => !draft.on[other] && (draft.mended[other] === STRUCK) === (draft.mended[token] === STRUCK);
    while (point.first > sentence.first && alike(point.first - 1)) point.first--;
    while (point.end < sentence.end && alike(point.end)) point.end++;
    return point;
  }
  return phrasesOf[sentenceOf[token]].find((phrase) => contains(phrase, point)) ?? sentence;
}

function widerThan(range) {
  const sentence = sentenceOf[range.first];
  return [...phrasesOf[sentence], rangeOf(sentence)].find((each) => contains(each, range) && !sameRange(each, range));
}

const isKept = (range) => hasWord(draft.on, range.first, range.end) || !some(range, (token) => !draft.on[token]);

// The ground for a deleted range within one sentence, as in the `cuts` of a result.
function cutAt(range) {
  const sentence = sentenceOf[range.first];
  const byHand = some(range, (token) => draft.mended[token] === STRUCK);
  if (!draft.kept[sentence]) {
    const link = linksTo[sentence].find(({ other, risk, likely }) => draft.kept[other] && (risk || (byHand && likely)));
    const cut = ground(data.dropped[sentence]);
    return { ...cut, byHand, neededBy: link?.other, risk: link ? link.risk || null : cut.risk };
  }
  if (byHand) return { byHand, risk: null, kind: "phrase", ...phrasesOf[sentence].find((each) => sameRange(each, range)) };
  const cut = draft.model.cuts[sentence]?.map(ground).find((each) => each.first < range.end && range.first < each.end);
  if (cut) return cut;
  if (some(range, (token) => !is.punctuation(token)) && !draft.model.cuts[sentence]) return ground(data.dropped[sentence]);
  return { kind: "punctuation", reason: "it went with the words beside it", risk: data.hasRisk ? 0 : null };
}

function cutsIn(sentence) {
  const cuts = [];
  for (let token = sentenceBounds[sentence]; token < sentenceBounds[sentence + 1]; token++) {
    if (draft.on[token]) continue;
    const { first, end } = phraseAt(token);
    cuts.push({ ...cutAt({ first, end }), first, end });
    token = end - 1;
  }
  return cuts;
}

// A title, and a list of strings and of the numbers of sentences to quote.
function explain(range) {
  const sentences = sentencesIn(range);
  if (sentences.length > 1) {
    const kept = sentences.filter((sentence) => draft.kept[sentence]).length;
    return ["Passage", [`${number(kept)} of its ${number(sentences.length)} sentences ${kept === 1 ? "is" : "are"} in the result.`]];
  }
  return isKept(range) ? explainKept(range, sentences[0]) : explainCut(range);
}

function explainCut(range) {
  const { kind, reason, risk, byHand, neededBy } = cutAt(range);
  const said = [];
  if (!byHand) said.push(asSentence(reason));
  else said.push(draft.kept[sentenceOf[range.first]] && reason ? `You struck this. The model's view: ${reason}. ` : "You struck this. ");
  if (neededBy !== undefined) said.push("The sentence ", neededBy, " may need it. ");
  if (risk !== null) said.push(risk ? `Risk that the text now misleads or breaks: ${percent(risk)}.` : "No kept sentence is known to need it.");
  return [`${risk >= RISKY ? "Risky cut" : "Cut"} · ${KINDS[kind] ?? kind}`, said];
}

function explainKept(range, sentence) {
  const whole = sameRange(range, rangeOf(sentence));
  const phrase = whole ? undefined : phrasesOf[sentence].find((each) => contains(each, range));
  const added = (how) => some(range, (token) => draft.mended[token] === how && !draft.model.on[token] && !is.punctuation(token));
  const said = [];
  if (added(RESTORED)) said.push(hasWord(draft.model.on, range.first, range.end) ? "You put part of this back. " : "You put this back. ");
  else if (added(PINNED)) said.push("It goes with words that you put back. ");
  else said.push(asSentence(phrase?.reason ?? wording[data.kept[sentence]]));
  if (phrase?.risk) said.push(`Risk if cut: ${percent(phrase.risk)}. `);
  const needer = linksTo[sentence].find(({ other, likely }) => likely && draft.kept[other]);
  if (needer) said.push(phrase ? "Its sentence is needed by " : "It is needed by ", needer.other, ". ");
  const missing = linksFrom[sentence].find(({ other, likely }) => likely && !draft.kept[other]);
  if (missing && !phrase) said.push("It may need ", missing.other, ", which is cut.");
  const kind = phrase?.kind ?? { heading: "heading", verbatim: "block" }[blockOf[sentence].kind] ?? "sentence";
  return [`Kept · ${KINDS[kind] ?? kind}`, said];
}

// The buttons act on the selection, so they rest while the pointer shows another phrase.
function showWhy(range) {
  const [title, said] = range
    ? explain(range)
    : ["Why?", ["Point at or tap any phrase to see why it was cut or kept. By keyboard: arrow keys to move, Enter to mend."]];
  byId("why-title").textContent = title;
  byId("why-quote").textContent = range ? `“${excerpt(range, 16)}”` : "";
  byId("why-text").replaceChildren();
  for (const piece of said) {
    if (typeof piece === "string") byId("why-text").append(piece);
    else addButton(byId("why-text"), `“${excerpt(rangeOf(piece), 6)}”`, "link", () => goTo(rangeOf(piece)));
  }
  const selected = range && selection && sameRange(range, selection);
  byId("mend").textContent = !range || isKept(range) ? "Strike" : "Put back";
  byId("mend").disabled = !selected;
  byId("wider").disabled = !selected || !widerThan(range);
}
