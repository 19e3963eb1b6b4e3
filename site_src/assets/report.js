// Draws each figure as it nears the screen, and offers it for download.
(() => {
  "use strict";
  const source = document.getElementById("rg-figures");
  const figures = source ? JSON.parse(source.textContent) : {};
  const elements = [...document.querySelectorAll("figure.rg-figure")];
  const vegaUrl = new URL("vega.js", document.currentScript.src);
  const FACET_MARGIN = 75;
  const drawn = new Map();
  let vegaLoading;

  const loadVega = () =>
    (vegaLoading ??= new Promise((resolve, reject) => {
      document.head.append(Object.assign(document.createElement("script"), { src: vegaUrl, onload: resolve, onerror: reject }));
    }));

  const isDark = () => document.body.dataset.mdColorScheme === "slate";

  function theme(dark) {
    const [ink, grid] = dark ? ["#d9dde3", "#3a3f4b"] : ["#2b2f36", "#e6e8eb"];
    const lettering = { labelColor: ink, titleColor: ink };
    return {
      axis: { ...lettering, gridColor: grid, domainColor: "#888", tickColor: "#888" },
      legend: lettering,
      header: lettering,
      title: { color: ink },
      text: { color: ink },
      rule: { color: ink },
      tick: { color: ink },
    };
  }

  // Vega looks text up in plain objects, which all inherit names such as "constructor". It draws no last space.
  const asText = (_, value) => (typeof value === "string" && value.trimEnd() in Object.prototype ? `${value} ` : value);
  const forVega = (value) => JSON.parse(JSON.stringify(value, asText));

  function specification(element, width, dark) {
    const { spec: whole, columns, rows } = forVega(figures[element.dataset.figure]);
    whole.datasets = { rows: rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]]))) };
    for (const [part, values] of Object.entries(theme(dark))) whole.config[part] = { ...whole.config[part], ...values };
    // The figure has its own text alternative; a label on every mark would drown it.
    whole.config.aria = false;
    whole.background = "transparent";
    if (whole.facet) whole.spec.width = width - FACET_MARGIN;
    else Object.assign(whole, { width, autosize: { type: "fit-x", contains: "padding" } });
    return whole;
  }

  // A folded figure has no width of its own.
  const widthOf = (element) => {
    const fold = element.closest("details");
    return Math.floor(fold ? fold.clientWidth - 26 : element.clientWidth);
  };

  async function draw(element, dark = isDark()) {
    const width = widthOf(element);
    const state = `${width} ${dark}`;
    const previous = drawn.get(element);
    if (previous?.state === state) return previous.ready;
    const ready = (async () => {
      await loadVega();
      (await previous?.ready)?.finalize();
      const options = { actions: false, renderer: "svg", tooltip: { theme: dark ? "dark" : "light" } };
      const result = await vegaEmbed(element.querySelector(".rg-chart"), specification(element, width, dark), options);
      element.dataset.drawn = "true";
      return result;
    })();
    drawn.set(element, { state, ready });
    return ready;
  }

  function save(element, suffix, url) {
    const page = location.pathname.split("/").slice(-2).join("-").replace(/\.html$/, "");
    Object.assign(document.createElement("a"), { href: url, download: `${page}-${element.dataset.figure}.${suffix}` }).click();
  }

  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run text that starts like a formula.
    const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  async function download(element, format) {
    if (format === "csv") {
      const { headings, rows } = figures[element.dataset.figure];
      const text = [headings, ...rows].map((row) => row.map(csvCell).join(",")).join("\n");
      return save(element, format, URL.createObjectURL(new Blob(["\ufeff", text, "\n"], { type: "text/csv" })));
    }
    await loadVega();
    const title = { text: element.querySelector("strong").textContent, subtitle: figures[element.dataset.figure].subject };
    const spec = { ...specification(element, 640, false), background: "white", title: forVega(title) };
    const result = await vegaEmbed(document.createElement("div"), spec, { actions: false, renderer: "svg" });
    save(element, format, await result.view.toImageURL(format, format === "png" ? 3 : 1));
    result.finalize();
  }

  const watched = (element) => element.closest("details") ?? element;
  const nearScreen = new IntersectionObserver(
    (entries) => {
      const near = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
      elements.filter((element) => near.includes(watched(element))).forEach((element) => draw(element));
    },
    { rootMargin: "600px" },
  );
  for (const element of elements) {
    nearScreen.observe(watched(element));
    for (const button of element.querySelectorAll("button[data-format]")) {
      button.addEventListener("click", () => download(element, button.dataset.format));
    }
  }
  if (elements.length) loadVega();

  const redraw = () => [...drawn.keys()].forEach((element) => draw(element));
  new MutationObserver(redraw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(redraw, 150);
  });
  addEventListener("beforeprint", () => elements.forEach((element) => draw(element, false)));
  addEventListener("afterprint", redraw);

  const numberIn = (cell) => Number(cell.textContent.replaceAll(",", "").replaceAll("−", "-"));
  function byCell(a, b) {
    const [first, second] = [numberIn(a), numberIn(b)];
    return isNaN(first) - isNaN(second) || first - second || a.textContent.localeCompare(b.textContent);
  }
  for (const heading of document.querySelectorAll(".rg-sortable th")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const [body, column] = [heading.closest("table").tBodies[0], heading.cellIndex];
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of heading.parentElement.cells) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      body.append(...[...body.rows].sort((a, b) => sign * byCell(a.cells[column], b.cells[column])));
    });
  }

  for (const block of document.querySelectorAll("pre.rg-copy")) {
    const code = block.querySelector("code");
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
    button.addEventListener("click", async () => {
      getSelection().selectAllChildren(code);
      await navigator.clipboard?.writeText(code.textContent);
    });
    block.prepend(button);
  }

  // The theme's menu button is a label, which no key can press.
  const drawer = document.getElementById("__drawer");
  const menu = document.querySelector(".md-header__button[for=__drawer]");
  Object.assign(menu, { tabIndex: 0, role: "button", ariaLabel: "Menu", ariaExpanded: "false" });
  drawer.addEventListener("change", () => (menu.ariaExpanded = String(drawer.checked)));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    // The theme would otherwise click the label too, and close the menu again.
    event.stopPropagation();
    drawer.click();
    if (drawer.checked) document.querySelector(".md-sidebar--primary a[href]").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !drawer.checked) return;
    drawer.click();
    menu.focus();
  });

  // The theme leaves these without a name, or out of the keyboard's reach.
  const mend = () => {
    for (const region of document.querySelectorAll(".md-typeset__scrollwrap, .md-typeset pre > code")) region.tabIndex = 0;
    document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
  };
  mend();
  addEventListener("load", mend);
})();
