// The body of the biplot figure's click and change handler.
const { axes, points, actual, predicted } = JSON.parse(this.dataset.biplot);
const svg = this.querySelector("svg");
const menu = this.querySelector("select");
if (svg.contains(event.target)) {
  const cursor = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const distances = points.map(([x, y]) => Math.hypot(x - cursor.x, y - cursor.y));
  menu.value = distances.indexOf(Math.min(...distances));
}
const row = menu.value;
let markup = "";
if (row !== "") {
  const [x, y] = points[row];
  for (const [unitX, unitY, colour] of axes) {
    const projection = x * unitX + y * unitY;
    markup += `<line x1="${x}" y1="${y}" x2="${projection * unitX}" y2="${projection * unitY}" stroke="${colour}"/>`;
    markup += `<circle cx="${projection * unitX}" cy="${projection * unitY}" r="2" fill="${colour}"/>`;
  }
  markup += `<circle cx="${x}" cy="${y}" r="4"/>`;
}
svg.querySelector("g").innerHTML = markup;
this.querySelectorAll("tbody tr").forEach(({ cells }, i) => {
  cells[1].textContent = row === "" ? "–" : actual[row][i];
  cells[2].textContent = row === "" ? "–" : predicted[row][i];
});
