// The discourse tree. A node gets its row when it is first in sight.

const OPENING_ROWS = 30;
const tree = byId("tree");
const treeTop = { children: [], open: true, depth: -1 };
let treeRows = [];

function setUpTree() {
  const path = [treeTop];
  for (const [depth, name, nucleus, first, end] of data.tree) {
    path[depth + 1] = { depth, name: wording[name], nucleus, first, end, parent: path[depth], children: [], open: false };
    path[depth].children.push(path[depth + 1]);
  }
  const inSight = [...treeTop.children];
  for (const node of inSight) {
    node.open = inSight.length + node.children.length <= OPENING_ROWS;
    if (node.open) inSight.push(...node.children);
  }
  tree.addEventListener("keydown", (event) => {
    const { node } = event.target;
    if (!node) return;
    if (event.key === "Enter") goTo(node);
    else if (event.key === " ") foldNode(node, !node.open);
    else if (event.key === "ArrowRight") node.open ? node.children[0]?.row.focus() : foldNode(node, true);
    else if (event.key === "ArrowLeft") node.open && node.children.length ? foldNode(node, false) : node.parent.row?.focus();
    else return;
    event.preventDefault();
  });
  rove(tree, ".node");
  tree.addEventListener("focusin", ({ target }) => target.node && select(target.node, true));
  tree.addEventListener("click", ({ target }) => {
    const node = target.closest(".node")?.node;
    if (node && target.matches(".twist")) foldNode(node, !node.open);
    else if (node) select(node, true);
  });
}

function foldNode(node, open) {
  node.open = open;
  drawTree();
}

function drawNode(node) {
  if (!node.row) {
    node.row = makeFocusable(add(null, "div", "", node.nucleus ? "node" : "node satellite"), "treeitem");
    node.row.node = node;
    node.row.setAttribute("aria-level", node.depth + 1);
    node.row.style.setProperty("--depth", node.depth);
    add(node.row, "span", "", "twist").setAttribute("aria-hidden", true);
    const body = add(node.row, "span");
    add(body, "span", node.name, "relation");
    body.append(" ");
    node.quote = add(body, "span", node.children.length ? excerpt(node) : excerpt(node, 40));
    node.tally = add(body, "span", "", "tally");
  }
  if (node.children.length) node.row.setAttribute("aria-expanded", node.open);
  let [words, kept] = [0, 0];
  for (let token = node.first; token < node.end; token++) {
    if (is.punctuation(token) || is.bonded(token)) continue;
    words++;
    kept += draft.on[token];
  }
  node.quote.className = isKept(node) ? "" : "cut";
  const tally = kept && kept < words ? ` ${percent(kept / words)} kept` : "";
  if (node.tally.textContent !== tally) node.tally.textContent = tally;
}

function drawTree() {
  const [rows, pending] = [[], treeTop.children.slice().reverse()];
  while (pending.length) {
    const node = pending.pop();
    drawNode(node);
    rows.push(node.row);
    if (node.open) pending.push(...node.children.slice().reverse());
  }
  const wanted = new Set(rows);
  for (const row of treeRows) if (!wanted.has(row)) row.remove();
  let next = tree.firstChild;
  for (const row of rows) {
    if (row === next) next = next.nextSibling;
    else tree.insertBefore(row, next);
  }
  treeRows = rows;
}

// Unfolds the way to the smallest node that holds the range.
function markTree(range) {
  for (const row of tree.querySelectorAll(".picked")) {
    row.classList.remove("picked");
    row.removeAttribute("aria-selected");
  }
  let node = treeTop;
  while (range && node !== range) {
    const touches = (child) => child.first <= range.first && range.first < child.end;
    const child = node.children.find((each) => contains(each, range)) ?? (node === treeTop && node.children.find(touches));
    if (!child) break;
    node.open = true;
    node = child;
  }
  if (node === treeTop) return;
  drawTree();
  node.row.classList.add("picked");
  node.row.setAttribute("aria-selected", true);
  bringIntoView(node.row, tree);
  tree.scrollLeft = parseFloat(getComputedStyle(node.row).paddingLeft) - tree.clientWidth / 4;
}
