const menu = document.querySelector("header details");
const roomy = matchMedia("(min-width: 78rem)");
(roomy.onchange = menu.lastElementChild.onclick = () => { menu.open = roomy.matches; })();

// The contents mark the section that is being read.
const sections = [...menu.querySelectorAll(".sections a")];
addEventListener("scroll", () => {
  const begun = (link) => document.getElementById(link.getAttribute("href").slice(1)).getBoundingClientRect().top < innerHeight / 3;
  const reading = sections.findLast(begun);
  for (const link of sections) link.classList.toggle("reading", link === reading);
}, { passive: true });

function appendNote(svg, text) {
  const note = svg.appendChild(document.createElementNS(svg.namespaceURI, "text"));
  svg.viewBox.baseVal.height += 12;
  svg.removeAttribute("height");
  note.setAttribute("y", svg.viewBox.baseVal.height - 3);
  note.setAttribute("style", "font: 8px sans-serif");
  note.textContent = text;
}

// The page draws a biplot's selected observation in an overlay, and lists its values in a table.
function appendBiplotSelection(svg, figure) {
  const overlay = svg.appendChild(figure.querySelector(".layers svg").cloneNode(true));
  overlay.setAttribute("width", svg.viewBox.baseVal.width);
  overlay.setAttribute("height", svg.viewBox.baseVal.height);
  appendNote(svg, `Selected observation: ${figure.querySelector("select").selectedOptions[0].text}`);
  for (const { cells: [name, observed, predicted] } of figure.querySelectorAll("tbody tr")) {
    appendNote(svg, `${name.textContent}: observed ${observed.textContent}, predicted ${predicted.textContent}`);
  }
}

// A link takes the drawing that is on show, so the page holds it only once. It includes any caveat,
// and the observation that is selected in a biplot.
function getDrawingUrl(figure) {
  const pictures = [...figure.querySelectorAll("img")];
  const source = (pictures.find((picture) => picture.offsetParent) ?? pictures[0]).src;
  const caveat = figure.querySelector("[data-caveat]") && document.getElementById("caveat");
  const hasSelection = figure.querySelector("[data-biplot] select")?.value;
  if (!caveat && !hasSelection) return source;
  const bytes = Uint8Array.from(atob(source.split(",")[1]), (letter) => letter.charCodeAt(0));
  const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
  if (hasSelection) appendBiplotSelection(svg, figure);
  if (caveat) appendNote(svg, caveat.textContent);
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
}

for (const link of document.querySelectorAll("a.drawing")) {
  const figure = link.closest("figure");
  const updateLink = () => { link.href = getDrawingUrl(figure); };
  updateLink();
  for (const type of ["input", "change", "click"]) figure.addEventListener(type, updateLink);
  link.hidden = false;
  const enlarge = Object.assign(document.createElement("button"), { className: "enlarge", textContent: "Enlarge" });
  enlarge.onclick = () => { enlarge.textContent = figure.classList.toggle("enlarged") ? "Shrink" : "Enlarge"; };
  link.after(" ", enlarge);
}
