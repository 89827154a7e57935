// Say so where a table, a formula or a line of output is wider than its column, even with its words wrapped.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const scrolled = target.scrollLeft;
    target.classList.remove("wide");
    target.classList.toggle("wide", target.scrollWidth > target.clientWidth + 1);
    target.scrollLeft = scrolled;
  }
});
for (const box of document.querySelectorAll(".scroll, .formula, .value pre")) widths.observe(box);
