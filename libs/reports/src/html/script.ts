/** Runs in the page. It only moves elements that are already there, and never reads text as HTML. */
export const SCRIPT = `
document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const PAGE = 100;
  const [filters, list, more] = ["filters", "list", "more"].map((id) => document.getElementById(id));
  const search = filters.querySelector("input");
  const selects = [...filters.querySelectorAll("select")];

  // Every target's answer to one sample ends up side by side.
  const { compare } = new Intl.Collator("en", { numeric: true });
  const inOrder = (a, b) =>
    ["eval", "sample", "target", "params", "trial"].reduce((order, key) => order || compare(a[key], b[key]), 0);
  const cases = [...list.children].map((element) => ({ ...element.dataset, element })).sort(inOrder);

  const textOf = (each) => (each.text ??= each.element.textContent.toLowerCase());

  function show(count = PAGE) {
    const wanted = search.value.trim().toLowerCase();
    const chosen = selects.filter(({ value }) => value !== "").map(({ name, value }) => ({ name, value }));
    const found = cases
      .filter((each) => chosen.every(({ name, value }) => each[name] === value))
      .filter((each) => wanted === "" || textOf(each).includes(wanted));
    list.replaceChildren(...found.slice(0, count).map(({ element }) => element));
    filters.querySelector("output").value = found.length.toLocaleString("en") + " of " + cases.length.toLocaleString("en");
    more.hidden = found.length <= count;
  }

  filters.addEventListener("input", () => show());
  more.addEventListener("click", () => show(list.children.length + 5 * PAGE));
  document.getElementById("grid").addEventListener("click", ({ target }) => {
    const cell = target.closest("a");
    if (!cell) return;
    search.value = "";
    for (const select of selects) select.value = cell.dataset[select.name] ?? "";
    show();
  });

  list.replaceChildren();
  show();
  list.classList.add("ready");
});
`;
