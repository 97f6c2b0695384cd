
// The server renders every state of a page. This script fetches one and moves its marked parts over,
// which leaves typed text, chosen files and the focus where they are.
const byId = (id) => document.getElementById(id);
const every = (selector) => [...document.querySelectorAll(selector)];
const UNREACHABLE = "lumiscout does not answer. Is it still running?";
let latest = 0;

function swap(page, selector) {
  for (const old of every(selector)) {
    const fresh = page.getElementById(old.id);
    if (!old.isConnected || !(fresh || old.matches(".error"))) continue;
    if (old.matches(".error")) old.textContent = fresh?.textContent ?? "";
    else old.replaceWith(fresh);
  }
  for (const input of every("[aria-describedby]")) {
    const wrong = Boolean(byId(input.getAttribute("aria-describedby")).textContent);
    input.setAttribute("aria-invalid", wrong);
    if (wrong) input.closest("details")?.setAttribute("open", "");
  }
  document.title = page.title;
  activate(document);
}

// Gives the response, or nothing if it failed or a later request has taken its place.
async function load(address, options, selector, errorId = "form-error") {
  const turn = ++latest, busy = byId(errorId === "given-error" ? "diagram" : "result");
  busy.setAttribute("aria-busy", true);
  try {
    const response = await fetch(address, options), text = await response.text();
    if (turn !== latest) return;
    if (response.headers.get("content-type").includes("html")) {
      swap(new DOMParser().parseFromString(text, "text/html"), selector);
      return response;
    }
    byId(errorId).textContent = response.status < 500 ? JSON.parse(text).detail : "lumiscout failed on this input.";
  } catch {
    byId(errorId).textContent = UNREACHABLE;
  } finally {
    busy.removeAttribute("aria-busy");
  }
}

function reveal() {
  const wrong = document.querySelector("[aria-invalid=true]");
  if (wrong) wrong.focus();
  else if (!byId("form-error").textContent) byId("result").scrollIntoView({ block: "start" });
}

async function watch() {
  const panel = document.querySelector("[data-job]");
  while (panel?.isConnected) {
    const status = panel.querySelector("[role=status]"), bar = panel.querySelector("progress");
    const job = await fetch(panel.dataset.job).then((response) => response.json(), () => null);
    if (!panel.isConnected) return;
    if (job && !["waiting", "running"].includes(job.state)) {
      if (await load(location.href, {}, "[data-swap]")) return reveal();
    } else if (job) {
      const count = `${job.done.toLocaleString("en")}${job.total ? ` of ${job.total.toLocaleString("en")}` : ""}`;
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      status.textContent =
        job.state === "waiting" ? "Waiting for other jobs…"
        : job.total && job.done === job.total ? "Drawing the figures…"
        : job.done || job.total ? `${count} ${panel.dataset.noun}` : "Starting…";
    } else status.textContent = UNREACHABLE;
    await new Promise((wake) => setTimeout(wake, job ? 250 : 2000));
  }
}

async function post(form) {
  const body = new FormData(form), limit = Number(document.querySelector("nav").dataset.maxMb);
  if ([...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0) > limit * 2 ** 20) {
    byId("form-error").textContent = `The files are larger than the limit of ${limit} MB: use the command line.`;
    return;
  }
  const running = document.querySelector("[data-job]");
  const response = await load(form.action, { method: "POST", body }, "[data-swap]");
  if (!response) return;
  if (running) fetch(running.dataset.job, { method: "DELETE" });
  if (form.id === "structures") {
    history.pushState(null, "", byId("given") ? givenAddress() : "/");
    if (response.ok) for (const input of every(".host input")) input.value = "";
    return;
  }
  if (response.redirected) history.pushState(null, "", response.url);
  reveal();
  watch();
}

function givenAddress() {
  return `/?${new URLSearchParams([...new FormData(byId("given"))].filter(([, value]) => value.trim()))}`;
}

async function follow() {
  const address = givenAddress(), isStructure = Boolean(document.querySelector("[form=structures][formaction]"));
  const body = new FormData(byId("given"));
  for (const file of isStructure ? byId("structure").files : []) body.append("structure", file);
  const request = isStructure ? ["/", { method: "POST", body }] : [address, {}];
  if (await load(...request, "[data-follows], #given .error", "given-error")) history.replaceState(null, "", address);
}

function addHost() {
  const hosts = every(".host");
  if (hosts.length >= Number(byId("query").dataset.most)) return;
  const field = Object.assign(document.createElement("div"), { className: "host" });
  const input = Object.assign(document.createElement("input"), { name: "host", spellcheck: false, autocomplete: "off" });
  input.setAttribute("aria-label", "Host to compare");
  field.append(input);
  hosts.at(-1).after(field);
  input.focus();
}

const symbolsIn = (input) => input.value.split(/[\s,;]+/).filter(Boolean);

function paintElements() {
  const lists = every("[data-list]").filter((input) => !input.closest("[hidden]"));
  for (const button of every(".periodic button")) {
    const holding = lists.filter((input) => symbolsIn(input).includes(button.value));
    button.className = holding[0]?.name ?? "";
    button.setAttribute("aria-pressed", holding.length > 0);
    button.title = holding[0]?.getAttribute("aria-label") ?? "";
  }
}

function pickElement(symbol) {
  const list = byId(document.querySelector("[name=picking]:checked").value), had = symbolsIn(list).includes(symbol);
  for (const input of every("[data-list]")) {
    const stays = input !== list && [input.name, list.name].includes("elements") && ![input.name, list.name].includes("ban");
    if (!stays) input.value = symbolsIn(input).filter((other) => other !== symbol).join(", ");
  }
  if (!had) list.value = [...symbolsIn(list), symbol].join(", ");
  paintElements();
}

function showSource(changed) {
  for (const part of every("[data-source]")) part.hidden = part.dataset.source !== byId("source").value;
  const building = document.querySelector("[name=picking][value=elements]");
  if (byId("source").value === "elements") building.checked ||= changed;
  else if (building.checked) document.querySelector("[name=picking]").checked = true;
  paintElements();
}

let typing;
document.addEventListener("input", ({ target }) => {
  if ("list" in target.dataset) paintElements();
  if (target.form?.id !== "given") return;
  clearTimeout(typing);
  typing = setTimeout(follow, 450);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.id === "query" || event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  if (form.id === "given") follow();
  else post(form);
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "structure" && target.files.length) post(target.form);
  if (target.id === "source") showSource(true);
});

document.addEventListener("click", ({ target }) => {
  if (target.id === "compare") addHost();
  if (target.id === "cancel") fetch(target.closest("[data-job]").dataset.job, { method: "DELETE" });
  if (target.matches(".periodic button")) pickElement(target.value);
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -18, ArrowDown: 18 }[event.key];
  if (!step || !event.target.matches(".periodic button")) return;
  event.preventDefault();
  const cells = every(".periodic > *");
  let place = cells.indexOf(event.target) + step;
  while (cells[place]?.matches("span")) place += step;
  if (!cells[place]) return;
  event.target.tabIndex = -1;
  cells[place].tabIndex = 0;
  cells[place].focus();
});

// A file that is dropped anywhere goes to the page's main file input.
const dropTarget = (event) =>
  event.dataTransfer.types.includes("Files") && !event.target.matches?.("input[type=file]")
  && every("input[type=file]").find((input) => !input.closest("[hidden], details"));
document.addEventListener("dragover", (event) => {
  if (!dropTarget(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const input = dropTarget(event);
  if (!input) return;
  event.preventDefault();
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});

addEventListener("popstate", () => location.reload());
if (byId("source")) showSource(false);
if (new URLSearchParams(location.search).has("job")) reveal();
watch();
