"use strict";

// Tables keep the rows beyond the first page out of the document, so that thousands stay quick.
const grids = new WeakMap();
const PADDING = 7; // of a cell, at least
const collator = new Intl.Collator("en", { numeric: true });

function stateOf(grid) {
  if (!grids.has(grid)) {
    const rest = grid.querySelector("template")?.content.children ?? [];
    const rows = []; // each with the lines under it
    for (const line of [...grid.querySelector("tbody").rows, ...rest]) {
      if (line.classList.contains("under")) rows.at(-1).push(line);
      else rows.push([line]);
    }
    grids.set(grid, { rows, order: { page: 0, filter: "", column: 0, sign: 0 } });
  }
  return grids.get(grid);
}

// ">99%" sorts after "99%", and "<1%" before "1%".
function numberIn(text) {
  const beyond = { ">": 0.5, "<": -0.5 }[text[0]];
  return beyond ? parseFloat(text.slice(1)) + beyond : parseFloat(text.replace("−", "-"));
}

function sortRows(grid, column, sign) {
  const headers = grid.querySelector("thead tr").cells, state = stateOf(grid);
  for (const header of headers) header.removeAttribute("aria-sort");
  if (!headers[column]) return;
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = headers[column].classList.contains("n");
  const compare = numeric ? (a, b) => a - b : collator.compare;
  const keyed = state.rows.map((row) => {
    const text = row[0].cells[column].textContent.trim();
    return { row, empty: !text, key: numeric ? numberIn(text) : text };
  });
  keyed.sort((a, b) => a.empty - b.empty || sign * compare(a.key, b.key));
  state.rows = keyed.map(({ row }) => row);
}

// Shows a table with some of its order changed: the page, the filter, or the column and sign of its sorting.
function arrange(grid, changes) {
  const state = stateOf(grid), order = Object.assign(state.order, changes), size = Number(grid.dataset.page);
  if (changes.sign) sortRows(grid, order.column, order.sign);
  const filter = order.filter.trim().toLowerCase(), field = grid.querySelector("[data-filter]");
  if (field) field.value = order.filter;
  const matches = (line) => [...line.cells].some((cell) => cell.textContent.toLowerCase().includes(filter));
  const rows = filter ? state.rows.filter((row) => row.some(matches)) : state.rows;
  order.page = Math.max(0, Math.min(order.page, Math.ceil(rows.length / size) - 1));
  const start = order.page * size, shown = rows.slice(start, start + size);
  grid.querySelector("tbody").replaceChildren(...shown.flat());
  const pager = grid.querySelector(".pager");
  pager.hidden = state.rows.length <= size && !filter;
  pager.firstElementChild.textContent = rows.length
    ? `Rows ${start + 1} to ${start + shown.length} of ${rows.length}`
    : "No row matches";
  hideCutNumbers(grid);
}

// Half a number reads as another one, so a column that the edge or the held column cuts shows dots instead.
function hideCutNumbers(grid) {
  const box = grid.querySelector(".scroll"), held = box?.querySelector("th[data-held]");
  if (!held) return;
  const edges = box.getBoundingClientRect(), kept = held.getBoundingClientRect();
  const cut = [...held.parentNode.cells].map((header) => {
    const { left, right, width } = header.getBoundingClientRect();
    const isAfter = header.cellIndex > held.cellIndex;
    const [start, end] = isAfter ? [kept.right, edges.right] : [edges.left, kept.left];
    const canFit = width - 2 * PADDING <= edges.width - kept.width;
    return header !== held && canFit && (left + PADDING < start || right - PADDING > end);
  });
  for (const cell of box.querySelectorAll("td.n, td.f")) {
    cell.classList.toggle("cut", cut[cell.cellIndex] && /\d/.test(cell.textContent));
  }
}
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => hideCutNumbers(target)));

function rearrange(grid, changes) {
  arrange(grid, changes);
  document.dispatchEvent(new Event("arranged"));
}

async function saveCsv(button) {
  const packed = await fetch(`data:application/gzip;base64,${button.dataset.csv}`);
  const data = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).blob();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(data), download: button.dataset.name }).click();
}

function activate(root) {
  for (const grid of root.querySelectorAll(".grid")) resizing.observe(grid);
  for (const link of root.querySelectorAll("[data-figure]")) link.href = link.previousElementSibling.src;
  for (const tool of root.querySelectorAll("[data-figure], [data-csv], [data-filter]")) tool.hidden = false;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("figure img")) target.closest("figure").classList.toggle("large");
  const button = target.closest("button"), grid = button?.closest(".grid");
  if (!grid) return;
  if ("sort" in button.dataset) {
    const header = button.parentNode, sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    rearrange(grid, { column: header.cellIndex, sign, page: 0 });
  }
  if ("csv" in button.dataset) saveCsv(button);
  if ("turn" in button.dataset) rearrange(grid, { page: stateOf(grid).order.page + Number(button.dataset.turn) });
});

document.addEventListener("input", ({ target }) => {
  if ("filter" in target.dataset) rearrange(target.closest(".grid"), { filter: target.value, page: 0 });
});

document.addEventListener("scroll", ({ target }) => target.closest?.(".grid") && hideCutNumbers(target.closest(".grid")), true);

activate(document);
