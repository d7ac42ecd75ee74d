const bar = document.getElementById("filter");
const [search, onlyMust] = bar.querySelectorAll("input");
const rows = [...document.querySelectorAll("tbody tr, .items > li")];

function filter() {
  const wanted = search.value.toLowerCase();
  for (const row of rows) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted) || (onlyMust.checked && !row.querySelector(".danger"));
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
