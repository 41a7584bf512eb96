// The draft: the model's compression at one length, with the editor's mends laid over it.

const [STRUCK, RESTORED, PINNED] = [1, 2, 3];
let draft;

function modelAt(words) {
  const { runs } = data;
  const model = { on: new Uint8Array(tokens.length), parts: [], cuts: [] };
  for (let run = 0; run < runs.variant.length; run++) {
    if (words < runs.shortest[run] || words > runs.longest[run]) continue;
    const [parts, ranges, cuts] = data.variants[runs.variant[run]];
    const gap = data.gaps[runs.gap[run]];
    if (!parts.length) {
      model.parts.push({ sentence: (model.parts.at(-1)?.sentence ?? -1) + 1, lead: gap, text: data.gapMark, isMark: true });
    }
    parts.forEach(([sentence, lead, text], index) => {
      model.parts.push({ sentence, lead: index ? lead : gap, text });
      model.cuts[sentence] = cuts;
    });
    for (const [first, end] of ranges) model.on.fill(1, first, end);
  }
  return model;
}

// What is put back pins the words around it, or a shorter length would leave it stranded.
function newMend({ first, end }, keep) {
  const pins = [];
  for (const sentence of keep ? new Set([sentenceOf[first], sentenceOf[end - 1]]) : []) {
    for (let token = sentenceBounds[sentence]; token < sentenceBounds[sentence + 1]; token++) {
      if (draft.on[token]) pins.push(token);
    }
  }
  return { first, end, keep, pins };
}

function breakBetween(before, after) {
  if (blockOf[before] === blockOf[after]) return " ";
  return blockOf[before].paragraph < blockOf[after].paragraph ? "\n\n" : "\n";
}

// Sentences outside the blocks to rewrite keep the model's own text.
function mendedParts(on, model, rewritten) {
  const own = new Map(model.parts.map((part, index) => [part.sentence, { ...part, follows: model.parts[index - 1]?.sentence }]));
  const parts = [];
  let carried = [];
  for (let sentence = 0; sentence < sentenceCount; sentence++) {
    const [block, range, last, old] = [blockOf[sentence], rangeOf(sentence), parts.at(-1), own.get(sentence)];
    let lead = last ? breakBetween(last.sentence, sentence) : "";
    if (rewritten.has(block) && some(range, (token) => on[token])) {
      const opensBlock = !some({ first: block.first, end: range.first }, (token) => on[token]);
      if (!opensBlock && !last.isMark) lead = spaceBetween(on.lastIndexOf(1, range.first - 1), on.indexOf(1, range.first));
      const opening = (opensBlock ? block.marker : "") + carried.map((token) => tokens[token]).join("");
      carried = strandedOpeners(on, range);
      parts.push({ sentence, lead, text: opening + writeSentence(on, range, carried) });
    } else if (!rewritten.has(block) && old && !old.isMark) {
      parts.push({ sentence, lead: old.follows === last?.sentence ? old.lead : lead, text: old.text });
    } else if (data.gapMark && !last?.isMark) {
      parts.push({ sentence, lead, text: data.gapMark, isMark: true });
    }
  }
  return parts;
}

function makeDraft(index, mends) {
  const model = modelAt(lengths[index]);
  const [on, mended] = [model.on.slice(), new Uint8Array(tokens.length)];
  const touched = new Set();
  for (const mend of mends) {
    for (const token of mend.pins) if (!on[token]) [on[token], mended[token]] = [1, PINNED];
    on.fill(mend.keep, mend.first, mend.end);
    mended.fill(mend.keep ? RESTORED : STRUCK, mend.first, mend.end);
    for (const sentence of sentencesIn(mend)) touched.add(sentence);
  }
  const rewritten = new Set();
  for (const sentence of touched) {
    if (!some(rangeOf(sentence), (token) => on[token] !== model.on[token])) continue;
    repairSentence(on, model.on, rangeOf(sentence));
    rewritten.add(blockOf[sentence]);
  }
  for (const block of rewritten) for (const partner of repairPairs(on, block)) rewritten.add(blockOf[sentenceOf[partner]]);

  const parts = rewritten.size ? mendedParts(on, model, rewritten) : model.parts;
  const text = parts.map((part) => part.lead + part.text).join("");
  const kept = blockOf.map((_, sentence) => holdsSentence(on, rangeOf(sentence)));
  return { index, model, on, mended, parts, text, kept, words: countWords(text) };
}

// A speaker's label or a quotation mark may outlive its sentence.
function holdsSentence(on, range) {
  const hasSpoken = some(range, is.spoken);
  return some(range, (token) => on[token] && (!hasSpoken || is.spoken(token)));
}
