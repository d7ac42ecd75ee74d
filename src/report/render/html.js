const bar = document.getElementById("filter");
const [search, onlyMust] = bar.querySelectorAll("input");
const rows = [...document.querySelectorAll("tbody tr, .items > li")];

// A row says so by its colour, or by the heading that it stands under.
function mustChange(row) {
  let heading = row.closest("table, ul");
  while (heading && heading.tagName !== "H2") heading = heading.previousElementSibling;
  return row.querySelector(".danger") || /^(Must change|Breaking)/.test(heading?.textContent);
}

function filter() {
  const wanted = search.value.toLowerCase();
  for (const row of rows) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted) || (onlyMust.checked && !mustChange(row));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  bar.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length} shown` : "";
}

bar.hidden = rows.length === 0;
bar.addEventListener("input", filter);
// An audit copy has everything: no filter, and nothing folded.
addEventListener("beforeprint", () => {
  for (const row of rows) row.hidden = false;
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
addEventListener("afterprint", filter);
