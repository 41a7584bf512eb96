// Punctuation, spaces and capitals for mended text. `on` flags the tokens to write, and `model` the model's.

const hasWord = (on, first, end) => some({ first, end }, (token) => on[token] && !is.punctuation(token));

// A comma or dash stays for as long as the phrase that it sets off does.
function earnsItsPlace(on, mark) {
  const [start, end, host] = data.separators[mark];
  if (start < 0 && end < 0) return true;
  return (start >= 0 && hasWord(on, start, mark)) || (end >= 0 && hasWord(on, mark, end) && (host < 0 || on[host]));
}

// Decides the marks between two kept words. Either may lie just outside the sentence.
function repairJoin(on, model, before, after, sentence) {
  const [opens, closes] = [before < sentence.first, after === sentence.end];
  const between = { first: before + 1, end: after };
  if (!some(between, (token) => !is.punctuation(token))) return on.fill(1, between.first, after);
  if ((opens || model[before]) && (closes || model[after]) && !hasWord(model, between.first, after)) {
    return on.set(model.subarray(between.first, after), between.first);
  }
  on.fill(0, between.first, after);
  let [left, right] = [between.first, after];
  while (is.punctuation(left)) left++;
  while (is.punctuation(right - 1)) right--;
  const edges = [];
  for (let token = between.first; token < after; token++) {
    if (token < left || token >= right) edges.push(token);
  }
  if (closes) {
    for (const token of edges) on[token] = token >= right && (is.stop(token) || tokens[token] === ":");
    if (tokens[before].endsWith(".")) for (const token of edges) on[token] &= tokens[token] !== ".";
  } else if (!opens) {
    const marks = edges.filter((token) => token in data.separators && earnsItsPlace(on, token));
    const mark = marks.find((token) => ";:".includes(tokens[token])) ?? marks[0];
    if (mark !== undefined) on[mark] = 1;
  }
}

function repairSentence(on, model, sentence) {
  if (!hasWord(on, sentence.first, sentence.end)) {
    if (some(sentence, (token) => !is.punctuation(token))) on.fill(0, sentence.first, sentence.end);
    return;
  }
  let before = sentence.first - 1;
  for (let token = sentence.first; token <= sentence.end; token++) {
    if (token < sentence.end && (!on[token] || is.punctuation(token))) continue;
    repairJoin(on, model, before, token, sentence);
    before = token;
  }
}

// Quotes and brackets stay, as a pair, while they hold a word. Returns where the other halves are.
function repairPairs(on, block) {
  const partners = [];
  for (let token = block.first; token < block.end; token++) {
    const partner = data.partners[token];
    if (partner === undefined) continue;
    const inside = { first: Math.min(token, partner) + 1, end: Math.max(token, partner) };
    if (some(inside, (at) => !is.punctuation(at))) on[token] = on[partner] = hasWord(on, inside.first, inside.end);
    partners.push(partner);
  }
  return partners;
}

function spaceBetween(before, after) {
  return (after === before + 1 ? is.spaced(after) : !is.gluesRight(before) && !is.gluesLeft(after)) ? " " : "";
}

// The marks that open a quotation whose first kept word is now in a later sentence.
function strandedOpeners(on, { first, end }) {
  const openers = [];
  for (let token = end - 1; token >= first; token--) {
    if (on[token] && !is.punctuation(token)) return openers;
    if (on[token] && data.partners[token] >= end) openers.unshift(token);
  }
  return [];
}

function writeSentence(on, { first, end }, omitted) {
  let [text, last, owesCapital, opening] = ["", -1, false, -1];
  for (let token = first; token < end; token++) {
    if (is.opens(token)) [owesCapital, opening] = [!on[token], token];
    // A quotation that went whole from within a sentence takes its capital with it.
    const opener = data.partners[token];
    if (last >= 0 && last < opener && opener < opening) owesCapital = false;
    if (!on[token] || omitted.includes(token)) continue;
    const raise = owesCapital && is.takesCapital(token);
    if (last >= 0) text += spaceBetween(last, token);
    text += raise ? tokens[token].replace(/^./u, (letter) => letter.toUpperCase()) : tokens[token];
    if (!is.punctuation(token)) owesCapital = false;
    last = token;
  }
  return text;
}
