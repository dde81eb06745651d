// Puts the two chosen rows in order, marks where they differ, and keeps the pair in the page's address.

(() => {
  const form = document.getElementById("pair");
  const { a, b, differences } = form.elements;
  const lines = [...document.querySelectorAll(".versus tr")].map((row) => ({ row, cells: [...row.cells].slice(1) }));

  /** @param {HTMLTableCellElement} cell */
  const stateOf = (cell) => cell.querySelector(".state")?.textContent;

  function apply() {
    const pair = (cells) => [cells[a.selectedIndex], cells[b.selectedIndex]];
    const methods = pair(lines[0].cells).map((heading) => heading.dataset.method);
    const differing = { cell: 0, door: 0 };
    for (const { row, cells } of lines) {
      row.append(...pair(cells));
      const kind = ["cell", "door"].find((name) => row.classList.contains(name));
      if (!kind) continue;
      const [left, right] = pair(cells).map(stateOf);
      // A door that only one side judged is no difference between the two sandboxes, unless it is open.
      const comparable = (left && right) || (methods[0] === methods[1] && (left ?? right) === "leaked");
      const differs = Boolean(comparable) && left !== right;
      row.classList.toggle("differs", differs);
      row.hidden = kind === "door" && (differences.checked ? !differs : !left && !right);
      differing[kind] += Number(differs);
    }
    for (const heading of document.querySelectorAll(".versus .cell")) {
      heading.parentElement.hidden = differences.checked && !heading.parentElement.querySelector(".differs");
    }
    const count = (kind) => `${differing[kind]} ${kind}${differing[kind] === 1 ? "" : "s"}`;
    const doors = methods.includes("reported") ? "" : ` and ${count("door")}`;
    document.getElementById("shown").textContent = `They differ in ${count("cell")}${doors}`;
    document.getElementById("unlike").hidden = methods[0] === methods[1];
  }

  const asked = new URLSearchParams(location.search);
  for (const select of [a, b]) {
    const index = [...select.options].findIndex((option) => option.value === asked.get(select.name));
    if (index >= 0) select.selectedIndex = index;
  }
  if (!asked.has("b") && a.value === b.value) b.selectedIndex = 0;
  differences.checked = asked.has("differences");
  differences.parentElement.hidden = false;
  form.addEventListener("input", () => {
    apply();
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  });
  apply();
})();
