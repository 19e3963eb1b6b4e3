// Reloads the page when the site has been rebuilt. Only `reportgen serve` adds this, so no built page holds it.
(() => {
  "use strict";
  const { build, address } = document.currentScript.dataset;
  const POLL_MS = 1000;
  const KEY = `reportgen-place ${location.pathname}`;
  const all = (selector) => [...document.querySelectorAll(`article ${selector}`)];
  const top = (element) => element.getBoundingClientRect().top;
  const summaryOf = (details) => details.querySelector("summary")?.textContent;

  // By the last heading in view, since the text above it may grow or shrink.
  function place() {
    const heading = scrollY ? all("h2[id]").findLast((each) => each.offsetParent && top(each) < innerHeight) : null;
    return { y: scrollY, id: heading?.id, top: heading && top(heading), open: all("details[open]").map(summaryOf) };
  }

  // Charts are drawn later, so the place is held until the reader moves.
  function restore(kept) {
    for (const details of all("details")) details.open = kept.open.includes(summaryOf(details));
    const heading = kept.id && document.getElementById(kept.id);
    const go = () => scrollTo({ top: heading ? scrollY + top(heading) - kept.top : kept.y, behavior: "instant" });
    const resized = new ResizeObserver(go);
    resized.observe(document.querySelector("article"));
    for (const event of ["wheel", "keydown", "pointerdown"]) addEventListener(event, () => resized.disconnect(), { once: true, passive: true });
    setTimeout(() => resized.disconnect(), 5000);
    addEventListener("load", () => {
      go();
      history.scrollRestoration = "auto";
    });
  }

  async function poll() {
    const isBusy = document.hidden || document.activeElement?.matches("input[type=text]");
    // The server may be away for a while.
    const now = isBusy ? "" : await fetch(address).then((answer) => (answer.ok ? answer.text() : ""), () => "");
    if (!now || now === build) return void setTimeout(poll, POLL_MS);
    sessionStorage.setItem(KEY, JSON.stringify(place()));
    history.scrollRestoration = "manual";
    location.reload();
  }

  const kept = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  if (kept) restore(JSON.parse(kept));
  setTimeout(poll, POLL_MS);
})();
