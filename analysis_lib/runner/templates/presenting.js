const byId = (id) => document.getElementById(id);
const presenting = () => document.body.classList.contains("presenting");

const MAX_TABLE_LINES = 13;
const LINES_PER_PART = 10;
const CHARACTERS_PER_LINE = 85;
const MAX_CODE_LENGTH_BESIDE_FIGURE = 120;
const ROW_SELECTOR = ":is(.tabled figure:not(.ledger), .prose, .value .dataframe) tbody tr, .value .simpletable:last-of-type tr + tr, .references li";
const countCharacters = (elements) => [...elements].reduce((total, element) => total + element.textContent.length, 0);

// Returns the rows in parts of about equal height. References and the rows of a Markdown table hold sentences, which wrap.
function splitRows(section, rows) {
  const heights = rows.map((row) => (row.closest(".prose, .references") ? Math.ceil(1.2 * row.textContent.length / CHARACTERS_PER_LINE) : 1));
  const total = heights.reduce((sum, height) => sum + height, 0);
  const proseLines = rows[0]?.closest(".prose") ? countCharacters(section.querySelectorAll(".prose :is(p, li)")) / CHARACTERS_PER_LINE : 0;
  if (!rows.length || total + proseLines <= MAX_TABLE_LINES) return [rows];
  const partCount = Math.ceil(total / Math.max(LINES_PER_PART / 2, LINES_PER_PART - proseLines / 2));
  const parts = Array.from({ length: partCount }, () => []);
  let offset = 0;
  rows.forEach((row, i) => {
    parts[Math.floor(partCount * (offset + heights[i] / 2) / total)].push(row);
    offset += heights[i];
  });
  return parts.filter((part) => part.length);
}

// A screen is a section of the page. A long table or list of references takes several screens, and plotting code precedes its figure.
const screens = [...document.querySelectorAll(".screen")].flatMap((section) => {
  const rows = [...section.querySelectorAll(ROW_SELECTOR)].filter((row) => !row.closest(".solution"));
  if (section.querySelector(".drawn .plot") && countCharacters(section.querySelectorAll(":scope > .step")) > MAX_CODE_LENGTH_BESIDE_FIGURE) {
    return ["code", "figure"].map((view) => ({ section, rows, visibleRows: rows, view }));
  }
  return splitRows(section, rows).map((visibleRows) => ({ section, rows, visibleRows, view: "all" }));
});
let place = 0;
const answers = () => [...screens[place].section.querySelectorAll(".solution, .predict details")];

// The largest type in which the screen fits, with its answers revealed.
function fit() {
  if (!presenting()) return;
  const { section } = screens[place];
  const closed = answers().filter((answer) => !answer.open);
  const boxes = [section, ...section.querySelectorAll(".scroll, .formula, pre")];
  const spills = () => section.scrollHeight > section.clientHeight || boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
  for (const answer of closed) answer.open = true;
  let size = Math.max(16, Math.min(innerHeight / 26, innerWidth / 46));
  do section.style.fontSize = `${size}px`; while (spills() && (size *= 0.97) > 10);
  for (const answer of closed) answer.open = false;
}

function go(to) {
  screens[place].section.classList.remove("current");
  place = Math.max(0, Math.min(screens.length - 1, to));
  const { section, rows, visibleRows, view } = screens[place];
  section.classList.add("current");
  section.dataset.view = view;
  for (const row of rows) row.classList.toggle("away", !visibleRows.includes(row));
  byId("place").value = `${place + 1} / ${screens.length}`;
  byId("reveal").hidden = !answers().length;
  history.replaceState(null, "", `#present-${place + 1}`);
  document.activeElement.blur();
  fit();
}

function present(at) {
  document.body.classList.add("presenting");
  byId("controls").hidden = false;
  for (const answer of document.querySelectorAll(".solution, .predict details")) answer.open = false;
  go(at);
}

function leave() {
  document.body.classList.remove("presenting");
  byId("controls").hidden = true;
  for (const { section } of screens) section.style.fontSize = "";
  if (location.hash.startsWith("#present")) history.replaceState(null, "", location.href.split("#")[0]);
  screens[place].section.scrollIntoView();
}

function followLink() {
  const asked = location.hash.match(/^#present(?:-(\d+))?$/);
  if (asked) present((asked[1] ?? 1) - 1);
  else if (presenting()) leave();
}

const presentHere = () => present(screens.findIndex(({ section }) => section.getBoundingClientRect().bottom > 80));
const reveal = () => answers().forEach((answer) => { answer.open = !answer.open; });

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const { target } = event;
  const next = () => go(place + 1), back = () => go(place - 1);
  // A slider or a list keeps the arrows. So does an answer box, but only while a number is being typed.
  const holdsArrows = target.matches("[type=range], select") || (target.name === "answer" && target.value && !target.form.verdict.value);
  const keys = !presenting() ? (target.matches("input, select") ? {} : { p: presentHere }) : {
    Escape: target.matches("input, select") ? () => target.blur() : leave,
    PageDown: next,
    PageUp: back,
    a: reveal,
    s: () => screens[place].section.querySelector("input, select")?.focus(),
    ...(target.matches("main summary:focus-visible, button:focus-visible") ? {} : { " ": event.shiftKey ? back : next }),
    ...(holdsArrows ? {} : { ArrowRight: next, ArrowLeft: back, Home: () => go(0), End: () => go(screens.length) }),
  };
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
});

byId("present").onclick = presentHere;
byId("leave").onclick = leave;
byId("reveal").onclick = ({ target }) => { reveal(); target.blur(); };
byId("back").onclick = () => go(place - 1);
byId("forward").onclick = () => go(place + 1);
byId("unfold").onclick = ({ target }) => {
  const open = target.ariaPressed !== "true";
  target.ariaPressed = open;
  target.textContent = open ? "Hide all code" : "Show all code";
  for (const fold of document.querySelectorAll(".code")) fold.open = open;
};
for (const change of ["resize", "load", "submit"]) addEventListener(change, fit);
addEventListener("input", () => { if (screens[place].section.scrollHeight > screens[place].section.clientHeight) fit(); });
addEventListener("hashchange", followLink);
document.querySelector(".tools").hidden = false;
followLink();
