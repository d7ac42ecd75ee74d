const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [todo, graph, bar] = ["todo", "graph", "filter"].map((id) => document.getElementById(id));
const [bench, view] = [".bench", ".view"].map((selector) => document.querySelector(selector));
const [items, nodes, rows] = [all("li", todo), all(".node"), all("article tbody tr, article .items > li")];
const [search, onlyMust] = all("input", bar);
const nameOf = (item) => item.firstElementChild;
const itemOf = (link) => document.getElementById(link.hash.slice(1));
const parentOf = (node) => document.getElementById(node.dataset.parent);
const nodesOf = Map.groupBy(nodes, itemOf);
const isBeside = () => graph && todo.offsetTop === graph.offsetTop;
let [chosen, zoom] = [null, 1];

function unfold(element) {
  const details = element.closest("details");
  if (details) details.open = true;
}

// Choosing: an item's row opens, and its paths light up in the picture.

function choose(item) {
  for (const marked of all(".chosen, .lit, .found")) marked.classList.remove("chosen", "lit", "found");
  todo.querySelector(".also")?.remove();
  chosen?.removeAttribute("aria-current");
  chosen = item;
  if (!item) return;
  if (item.hidden) clearFilter();
  unfold(item);
  item.classList.add("chosen");
  item.ariaCurrent = "true";
  item.append(buttonsFor(item));
  makeTabStop(nameOf(item), todo);
  for (const end of nodesOf.get(item) ?? []) {
    end.classList.add("chosen");
    for (let node = end; node; node = parentOf(node)) {
      node.classList.add("lit");
      // Lines share their stems, so a lit one has to be drawn last.
      const line = document.getElementById(node.id.replace("n", "e"));
      line?.classList.add("lit");
      line?.parentNode.append(line);
    }
  }
}

// One button for the picture, and one for each part of the document that has a row for the item.
function buttonsFor(item) {
  const buttons = Object.assign(document.createElement("div"), { className: "also" });
  const add = (textContent, onclick) => buttons.append(Object.assign(document.createElement("button"), { textContent, onclick }));
  const node = nodesOf.get(item)?.[0];
  if (node && !isBeside()) add("Show in the picture", () => (graph.scrollIntoView(), focusNode(node)));
  const names = [nameOf(item).textContent, item.dataset.listed, item.querySelector(".place")?.textContent];
  const found = rows.filter((row) => names.includes(row.firstElementChild?.textContent ?? ""));
  for (const [section, [row]] of [...Map.groupBy(found, (row) => row.closest("section"))].slice(0, 4)) {
    add(`${section.querySelector("h2, summary").textContent} ↓`, () => {
      if (row.hidden) clearFilter();
      unfold(row);
      row.classList.add("found");
      row.tabIndex = -1;
      row.scrollIntoView({ block: "center" });
      row.focus();
    });
  }
  return buttons;
}

// The list and the picture are one stop each for the Tab key; the arrow keys move within them.
function makeTabStop(link, within) {
  for (const stop of all("[tabindex='0']", within)) stop.tabIndex = -1;
  link.tabIndex = 0;
}

function chooseInList(item) {
  choose(item);
  nameOf(item).focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
  if (nodesOf.has(item)) bringIntoView(nodesOf.get(item)[0]);
}

function focusNode(node) {
  bringIntoView(node);
  node.focus({ preventScroll: true });
  choose(itemOf(node));
  if (isBeside()) chosen.scrollIntoView({ block: "nearest" });
}

todo.addEventListener("click", (event) => {
  const [link, item] = [event.target.closest("a"), event.target.closest("li")];
  if (link) event.preventDefault();
  if (link || (item && item !== chosen && getSelection().isCollapsed)) chooseInList(link ? itemOf(link) : item);
});

todo.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const item = event.target.closest("li");
  if (!step || !item) return;
  event.preventDefault();
  const shown = items.filter((other) => !other.hidden && other.closest("details").open);
  chooseInList(shown[shown.indexOf(item) + step] ?? item);
});

// The picture is a box that scrolls, so the wheel, touch and the scroll bars pan it with no script.

const size = (side) => Number(graph.style.getPropertyValue(`--${side}`));
const fittingZoom = () => Math.min(view.offsetWidth / size("width"), view.offsetHeight / size("height")) * 0.99;

// What lies at the given point of the window stays there.
function zoomTo(wanted, point) {
  const [frame, stage] = [view.getBoundingClientRect(), view.firstElementChild];
  const { clientX: x, clientY: y } = point ?? { clientX: frame.x + frame.width / 2, clientY: frame.y + frame.height / 2 };
  const [before, old] = [stage.getBoundingClientRect(), zoom];
  zoom = Math.min(2.5, Math.max(wanted, Math.min(fittingZoom(), 0.5)));
  graph.style.setProperty("--zoom", zoom);
  const after = stage.getBoundingClientRect();
  view.scrollBy(after.x + ((x - before.x) * zoom) / old - x, after.y + ((y - before.y) * zoom) / old - y);
}

function bringIntoView(node) {
  makeTabStop(node, graph);
  if (zoom < 0.5) zoomTo(0.8);
  const [box, frame] = [node.getBoundingClientRect(), view.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > frame.bottom - 12) view.scrollBy(0, box.y - frame.y - (frame.height - box.height) / 2);
  view.scrollBy(Math.min(0, box.left - frame.left - 16) || Math.max(0, box.right - frame.right + 24), 0);
}

// As much of the width as stays legible, from the first root on.
function startView() {
  zoomTo(Math.min(1.1, Math.max(0.8, fittingZoom(), Math.min(1, (view.clientWidth - 2) / size("width")))));
  view.scrollTo(0, 0);
  bringIntoView(nodesOf.get(chosen)?.[0] ?? nodes[0]);
}

const tools = {
  in: () => zoomTo(zoom * 1.25),
  out: () => zoomTo(zoom / 1.25),
  fit: () => zoomTo(Math.min(1.1, fittingZoom())),
  wide(isWide = !bench.classList.contains("wide")) {
    bench.classList.toggle("wide", isWide);
    graph.querySelector("[value=wide]").ariaPressed = isWide;
    startView();
  },
};

function neighbour(node, key) {
  const beside = (step) => [nodes[nodes.indexOf(node) + step]].find((other) => other?.style.left === node.style.left);
  const distance = (other) => Math.abs(other.offsetTop - node.offsetTop);
  const children = () => nodes.filter((other) => other.dataset.parent === node.id).sort((a, b) => distance(a) - distance(b));
  return { ArrowUp: beside(-1), ArrowDown: beside(1), ArrowLeft: parentOf(node), ArrowRight: children()[0] }[key] ?? node;
}

function setUpPicture() {
  let dragged = 0;
  graph.querySelector(".tools").hidden = false;
  for (const button of all("button", graph)) button.onclick = () => tools[button.value]();
  view.addEventListener("dragstart", (event) => event.preventDefault());
  view.addEventListener("pointerdown", () => (dragged = 0));
  view.firstElementChild.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    if (dragged > 4) event.currentTarget.setPointerCapture(event.pointerId);
    view.scrollBy(-event.movementX, -event.movementY);
  });
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 120), event);
  }, { passive: false });
  view.addEventListener("click", (event) => {
    event.preventDefault();
    const node = event.target.closest(".node");
    if (event.detail && dragged > 4) return;
    if (!node) return choose(null);
    if (bench.classList.contains("wide")) tools.wide(false);
    focusNode(node);
    // Enter leads on to the row, and so does a click where the row is out of sight.
    if (!event.detail || !isBeside()) chooseInList(chosen);
  });
  graph.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    tools[{ "+": "in", "=": "in", "-": "out", 0: "fit" }[event.key]]?.();
    if (!event.key.startsWith("Arrow") || !event.target.matches(".node")) return;
    event.preventDefault();
    focusNode(neighbour(event.target, event.key));
  });
  startView();
}

// The filter hides rows, and fades the boxes whose rows it hides.

// A row says so by its colour, or by the heading that it stands under.
function mustChange(row) {
  if (todo.contains(row)) return row.closest(".danger");
  return row.querySelector(".danger") || /^(Must change|Breaking)/.test(row.closest("section").firstElementChild.textContent);
}

// Its paths and buttons name other things than itself.
const wordsOf = (row) => [...row.childNodes].filter((part) => !part.matches?.(".path, .also")).map((part) => part.textContent).join("");

function filter() {
  const wanted = search.value.trim().toLowerCase();
  const isOn = wanted !== "" || onlyMust.checked;
  for (const row of [...items, ...rows]) {
    row.hidden = isOn && (!wordsOf(row).toLowerCase().includes(wanted) || (onlyMust.checked && !mustChange(row)));
    if (wanted && !row.hidden && todo.contains(row)) unfold(row);
  }
  for (const group of all("details", todo)) group.hidden = !group.querySelector("li:not([hidden])");
  for (const node of nodes) node.classList.toggle("muted", itemOf(node).hidden);
  const [someItems, someRows] = [items, rows].map((list) => list.filter((row) => !row.hidden));
  if (someItems.length && (!chosen || chosen.hidden)) makeTabStop(nameOf(someItems[0]), todo);
  bar.querySelector("output").value = isOn ? `${someItems.length} of ${items.length} items, ${someRows.length} of ${rows.length} rows` : "";
}

function clearFilter() {
  [search.value, onlyMust.checked] = ["", false];
  filter();
}

bar.addEventListener("input", filter);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null), clearFilter();
  if (event.key === "/" && event.target !== search) event.preventDefault(), search.focus();
});

// An address that ends in `#i7` opens with that item chosen, and a link to a folded part unfolds it.
function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches("#todo li")) return chooseInList(target);
  if (target?.matches("#todo details") && bench.classList.contains("wide")) tools.wide(false);
  if (target?.hidden) clearFilter();
  if (target) unfold(target.querySelector(":scope > details") ?? target);
}
for (const link of all("nav a")) link.onclick = () => follow(link.hash);

// An audit copy has everything: no filter, and nothing folded.
addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  for (const hidden of all("main [hidden]:not(.tools)")) hidden.hidden = false;
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => (closed.forEach((details) => (details.open = false)), filter()), { once: true });
});

document.body.classList.add("live");
for (const link of [...items.map(nameOf), ...nodes]) link.tabIndex = -1;
bar.hidden = items.length + rows.length === 0;
filter();
if (graph) setUpPicture();
follow(location.hash);
