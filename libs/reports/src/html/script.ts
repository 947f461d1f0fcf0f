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
    const among = cases.filter((each) => chosen.every(({ name, value }) => each[name] === value));
    const isMatch = (each) => wanted === "" || textOf(each).includes(wanted);
    const found = among.filter(isMatch);
    const unsure = among.filter((each) => each.abridged && !isMatch(each)).length;
    const caveat = unsure > 0 ? ", and perhaps " + unsure.toLocaleString("en") + " more, whose texts are abridged" : "";
    list.replaceChildren(...found.slice(0, count).map(({ element }) => element));
    filters.querySelector("output").value = found.length.toLocaleString("en") + " of " + cases.length.toLocaleString("en") + caveat;
    more.hidden = found.length <= count;
  }

  // The filter is kept in the address, so that Back, a reload and a link all bring it back.
  const fields = [search, ...selects];

  function recall() {
    const kept = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = kept.get(field.name) ?? "";
    show(history.state?.count);
  }

  function keep(how, count) {
    const chosen = fields.filter(({ value }) => value !== "").map(({ name, value }) => [name, value]);
    show(count);
    history[how]({ count }, "", "#" + new URLSearchParams(chosen));
  }

  filters.addEventListener("input", ({ target }) => keep(target === search ? "replaceState" : "pushState"));
  more.addEventListener("click", () => keep("replaceState", list.children.length + 5 * PAGE));
  document.getElementById("grid").addEventListener("click", (event) => {
    const cell = event.target.closest("a");
    if (!cell) return;
    event.preventDefault();
    for (const field of fields) field.value = cell.dataset[field.name] ?? "";
    keep("pushState");
    document.getElementById("cases").scrollIntoView();
  });
  addEventListener("popstate", recall);

  list.replaceChildren();
  recall();
  list.classList.add("ready");
});
`;
