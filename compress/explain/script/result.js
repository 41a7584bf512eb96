// The result, whose sentences lead to their places in the document.

const result = byId("result");
let resultLines = new Map(); // by content, so that a new length redraws only the lines that change

function setUpResult() {
  rove(result, ".sentence");
  result.addEventListener("focusin", ({ target }) => target.range && select(target.range, true));
  result.addEventListener("click", ({ target }) => target.range && select(target.range, true));
  result.addEventListener("keydown", (event) => {
    if (!event.target.range || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    goTo(event.target.range);
  });
  byId("copy").addEventListener("click", copy);
}

function drawLine(parts, ending) {
  const line = add(null, "div");
  parts.forEach(({ sentence, lead, text, isMark }, index) => {
    if (index) line.append(lead);
    if (isMark) return line.append(text);
    const span = makeFocusable(add(line, "span", text, `sentence ${blockOf[sentence].kind}`), "button");
    span.range = rangeOf(sentence);
    if (blockOf[sentence].kind === "verbatim") span.tabIndex = 0; // to scroll it sideways
  });
  line.append(ending);
  return line;
}

function drawResult() {
  const [lines, { parts }] = [new Map(), draft];
  for (let first = 0, end = 1; first < parts.length; first = end++) {
    while (end < parts.length && !parts[end].lead.includes("\n")) end++;
    const [own, ending] = [parts.slice(first, end), parts[end]?.lead ?? ""];
    const key = own.map((part) => `${part.sentence}:${part.lead}${part.text}`).join("\0") + ending;
    lines.set(key, resultLines.get(key) ?? drawLine(own, ending));
  }
  for (const [key, line] of resultLines) if (!lines.has(key)) line.remove();
  let next = result.firstChild;
  for (const line of lines.values()) {
    if (line === next) next = next.nextSibling;
    else result.insertBefore(line, next);
  }
  resultLines = lines;
  byId("copy").textContent = "Copy";
}

function markResult(range, scroll) {
  let first;
  for (const span of result.querySelectorAll(".sentence")) {
    const picked = Boolean(range) && span.range.first < range.end && range.first < span.range.end;
    if (span.classList.toggle("picked", picked)) first ??= span;
  }
  if (first && scroll) bringIntoView(first, result);
}

async function copy() {
  try {
    await navigator.clipboard.writeText(draft.text);
    byId("copy").textContent = "Copied";
  } catch {
    // The clipboard is closed to pages served over plain HTTP.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", draft.text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    getSelection().selectAllChildren(result);
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  }
}
