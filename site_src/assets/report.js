// Draws each figure as it nears the screen, tells what its marks stand for, and offers it for download.
(() => {
  "use strict";
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const elements = all("figure.rg-figure");
  const ownUrl = document.currentScript.src;
  const FACET_MARGIN = 75;
  const PRINT_WIDTH = 440;
  const REACH = 24; // pixels from a finger to the mark that it means
  const drawn = new Map();
  const replacedRows = new Map(); // by figure, where the reader's limits decide them
  let vegaLoading;
  let printing = false;

  // A single file holds several pages, each with its own data.
  const pages = new Map(all("article script[type='application/json']").map((data) => [data.closest("article"), JSON.parse(data.text)]));
  const figureOf = (element) => pages.get(element.closest("article"))[element.dataset.figure];
  const solutionsOf = (element) => pages.get(element.closest("article")).$solutions;

  const loadVega = () =>
    (vegaLoading ??= window.vegaEmbed || new Promise((onload, onerror) => document.head.append(make("script", { src: new URL("vega.js", ownUrl), onload, onerror }))));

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
  const forVega = (value, revive) => JSON.parse(JSON.stringify(value, asText), revive);

  // The darker part of viridis is lost on a dark page.
  function lighter(key, value) {
    if (key !== "scheme" || (value.name ?? value) !== "viridis") return value;
    return { name: "viridis", extent: (value.extent ?? [0, 1]).map((end) => 0.42 + 0.58 * end) };
  }

  const keyed = (columns, rows) => rows.map((row, $row) => ({ ...Object.fromEntries(columns.map((name, i) => [name, row[i]])), $row }));

  function specification(element, width, dark) {
    const { spec, columns, rows } = figureOf(element);
    const whole = forVega(spec, dark ? lighter : undefined);
    whole.datasets = { rows: forVega(replacedRows.get(element) ?? keyed(columns, rows)) };
    for (const [part, values] of Object.entries(theme(dark))) whole.config[part] = { ...whole.config[part], ...values };
    // The figure has its own text alternative; a label on every mark would drown it.
    whole.config.aria = false;
    whole.background = "transparent";
    if (whole.facet) whole.spec.width = width - FACET_MARGIN;
    else whole.width = width;
    return whole;
  }

  // With the reader's choices in the drawing before it. A brush is kept in pixels, so only at the same width.
  async function embed(target, spec, before, width) {
    const names = (spec.params ?? []).flatMap(({ name, bind }) => (bind ? [name] : before?.width === width ? [`${name}_x`, `${name}_y`] : []));
    const state = (await before?.ready)?.view.getState({ signals: (name) => names.includes(name), data: () => false, recurse: false });
    // Vega-Lite warns of this fit wherever rows set the height, though it works.
    const patch = (compiled) => (spec.facet ? compiled : { ...compiled, autosize: { type: "fit-x", contains: "padding" } });
    const result = await vegaEmbed(target, spec, { actions: false, renderer: "svg", tooltip: false, patch });
    for (const [name, value] of Object.entries(state?.signals ?? {})) result.view.signal(name, value);
    await result.view.runAsync();
    return result;
  }

  function draw(element) {
    const fold = element.closest("details"); // a folded figure has no width of its own
    const width = printing ? PRINT_WIDTH : Math.floor(fold ? fold.clientWidth - 26 : element.clientWidth);
    const dark = !printing && document.body.dataset.mdColorScheme === "slate";
    const before = drawn.get(element);
    if (width <= 0 || (before?.width === width && before.dark === dark)) return before?.ready;
    const ready = (async () => {
      await loadVega();
      const result = await embed(element.querySelector(".rg-chart"), specification(element, width, dark), before, width);
      (await before?.ready)?.finalize();
      point(element);
      element.dataset.drawn = "true";
      return result;
    })();
    drawn.set(element, { width, dark, ready });
    return ready;
  }

  // Vega keeps each mark's item on its node. A line is one node, which tells only what all its points share.
  function shared(node, read) {
    const item = node.__data__;
    const isLine = /line|area/.test(item.mark.marktype);
    return isLine && new Set(item.mark.items.map((each) => JSON.stringify(read(each)))).size > 1 ? undefined : (read(item) ?? undefined);
  }
  const cardOf = (node) => shared(node, (item) => item.datum?.card);
  const tooltipOf = (node) => shared(node, (item) => item.tooltip);
  const tells = (node) => cardOf(node) !== undefined || (tooltipOf(node) && !shared(node, (item) => item.datum?.ruled_out));
  const MARKS = ".role-mark:not(.mark-group, .mark-text, [class*=_brush]) > *";
  const marksOf = (element) => all(MARKS, element).filter(tells);
  function centre(node) {
    const box = node.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  }
  const printed = (value) => (typeof value === "number" && !Number.isInteger(value) ? String(+value.toPrecision(5)) : String(value));

  // Whether two cards are of one trial. Not every query names the trial, and a design's card stands for all its trials.
  function isSame(element, one, other) {
    const [a, b] = [one, other].map((card) => solutionsOf(element).cards[card]);
    return Boolean(a && b) && a[0] === b[0] && (a[1] === b[1] || !a[1] || !b[1] || a[3] || b[3]);
  }

  function story(element, node) {
    const tooltip = tooltipOf(node) ?? {};
    const tips = Object.entries(typeof tooltip === "object" ? tooltip : { "": tooltip });
    if (cardOf(node) === undefined) return ["", tips];
    const { cards, variables, values } = solutionsOf(element);
    const [solution, name, own] = cards[cardOf(node)];
    const results = own.length ? own : (cards.find((card) => card[0] === solution && card[1] === name && card[2].length)?.[2] ?? []);
    const settings = variables.map((title, i) => [title, values[solution][i]]).filter(([, value]) => value != null);
    const stem = ([title]) => title.toLowerCase().replace(/ \(.*\)$/, "").trim();
    const said = new Set(["run", "trial", "algorithm", "solution", "fitness", ...[...results, ...settings].map(stem)]);
    return [name, [...results, ...tips.filter((tip) => !said.has(stem(tip))), ...settings]];
  }

  // Rings a mark and says what it stands for, or without one clears the figure. A pinned card outlasts the pointer.
  const pointed = new Map();
  function point(element, node, pinned = false) {
    pointed.get(element)?.node?.removeAttribute("data-lit");
    pointed.set(element, { node, pinned: pinned && Boolean(node) });
    const [ring, card] = element.querySelectorAll(".rg-ring, .rg-card");
    ring.hidden = !node?.matches(".mark-symbol > *");
    card.replaceChildren();
    if (node && pinned) figures.get(element).onPin?.(cardOf(node));
    for (const row of all("tr[data-card]", element.closest("article"))) {
      row.toggleAttribute("data-lit", Boolean(node) && isSame(element, row.dataset.card, cardOf(node)));
    }
    if (!node) return;
    if (ring.hidden) node.dataset.lit = "";
    const [name, entries] = story(element, node);
    const list = make("dl");
    for (const [title, value] of entries) list.append(make("dt", { textContent: title }), make("dd", { textContent: printed(value) }));
    card.append(make("b", { textContent: name }), list);
    card.toggleAttribute("data-pinned", pinned);
    const [frame, [x, y]] = [element.getBoundingClientRect(), centre(node)];
    const [left, top] = [x - frame.x, y - frame.y];
    ring.style.cssText = `left: ${left}px; top: ${top}px`;
    const side = left < frame.width / 2 ? `left: ${left + 16}px` : `right: ${frame.width - left + 16}px`;
    card.style.cssText = side;
    card.style.top = `${Math.max(0, Math.min(top - 12, frame.height - card.offsetHeight))}px`;
  }

  function nearest(element, event) {
    const under = event.target.closest(MARKS);
    if (under && tells(under)) return under;
    const distance = ([x, y]) => Math.hypot(x - event.clientX, y - event.clientY);
    const near = marksOf(element).map((node) => [distance(centre(node)), node]);
    return near.reduce((best, each) => (each[0] < best[0] ? each : best), [REACH])[1];
  }

  // Left and right go by place across the chart, up and down by height. Each trial is met once.
  function step(element, key) {
    const [axis, by] = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1], Home: [0, -Infinity], End: [0, Infinity] }[key];
    const id = (node) => cardOf(node) ?? node;
    const places = [...new Map(marksOf(element).map((node) => [id(node), node])).values()].map((node) => [centre(node)[axis], node]);
    const order = places.sort((a, b) => a[0] - b[0]).map(([, node]) => node);
    const now = pointed.get(element)?.node;
    const at = order.findIndex((node) => now && id(node) === id(now));
    point(element, order[Math.max(0, Math.min(order.length - 1, at + by))], true);
  }

  function csvCell(value) {
    if (typeof value !== "string") return Array.isArray(value) ? `"${value}"` : (value ?? "");
    // A spreadsheet would run text that starts like a formula.
    const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  const csvLine = (row) => `${row.map(csvCell)}\n`;

  // The rows that the reader's choices leave in view, with a column for each objective and variable.
  function csv(element) {
    const { spec, columns, headings, rows } = figureOf(element);
    const { objectives, variables, values, cards } = solutionsOf(element);
    const marks = new Set(all(MARKS, element).map((node) => node.__data__.mark));
    const visible = new Set([...marks].flatMap((mark) => mark.items).filter((item) => !(item.opacity < 0.1)).map((item) => item.datum.$row));
    const hidesRows = spec.params?.some((each) => each.bind || each.select) && !visible.has(undefined);
    const spread = (row, goals, solution) => row.flatMap((cell, i) => (columns[i] === "shown" ? [] : columns[i] === "card" ? solution(cell) : columns[i] === "objectives" ? goals(cell) : [cell]));
    const named = (kind, titles) => () => titles.map((title) => (headings.includes(title) ? `${title} (${kind})` : title));
    const goals = (cell) => objectives.map((_, i) => cell?.[i]);
    const solution = (card) => variables.map((_, i) => values[cards[card]?.[0]]?.[i]);
    const body = rows.filter((_, i) => !hidesRows || visible.has(i)).map((row) => spread(row, goals, solution));
    return [spread(headings, named("objective", objectives), named("variable", variables)), ...body].map(csvLine);
  }

  // What another script may do with a figure. It may also replace `csv`, and set `onPin`.
  function handle(element) {
    const [{ spec, columns, rows }, solutions] = [figureOf(element), solutionsOf(element)];
    let known;
    return {
      element,
      solutions,
      get rows() {
        return keyed(columns, rows);
      },
      bands: spec.params?.find((param) => param.name === "bands")?.value,
      csv: () => csv(element),
      async show(shown) {
        replacedRows.set(element, shown);
        const result = await drawn.get(element)?.ready;
        if (!result || replacedRows.get(element) !== shown) return;
        point(element);
        await result.view.data("rows", forVega(shown)).resize().runAsync();
      },
      light(card) {
        if (element.dataset.drawn && !pointed.get(element).pinned) point(element, card === undefined ? card : marksOf(element).findLast((node) => cardOf(node) === card));
      },
      // A solution that the page has already keeps its card, and so its link to the rows of other tables.
      card(name, results, settings) {
        known ??= new Map(solutions.cards.map(([solution], card) => [JSON.stringify(solutions.values[solution]), card]));
        const values = solutions.variables.map((title) => settings.get(title) ?? null);
        const solution = solutions.cards[known.get(JSON.stringify(values))]?.[0] ?? solutions.values.push(values) - 1;
        return solutions.cards.push([solution, name, results, true]) - 1;
      },
    };
  }
  const figures = new Map(elements.map((element) => [element, handle(element)]));

  async function download(element, format) {
    await draw(element);
    const page = element.closest("article").id || location.pathname.replace(/\.html$/, "");
    const link = make("a", { download: `${page.split("/").slice(-2).join("-")}-${element.dataset.figure}.${format}` });
    if (format === "csv") link.href = URL.createObjectURL(new Blob(["\ufeff", ...figures.get(element).csv()], { type: "text/csv" }));
    else {
      const shown = drawn.get(element);
      const spec = { ...specification(element, shown.width, false), background: "white" };
      const chosen = all(".vega-bind", element).map((menu) => `${menu.querySelector(".vega-bind-name").textContent.trim()} ${menu.querySelector("select")?.selectedOptions[0].text ?? ""}`);
      spec.title = forVega({ text: element.querySelector("strong").textContent, subtitle: [figureOf(element).subject, ...chosen] });
      const result = await embed(make("div"), spec, shown, shown.width);
      link.href = await result.view.toImageURL(format, format === "png" ? 3 : 1);
      result.finalize();
    }
    link.click();
  }

  const watched = (element) => element.closest("details") ?? element;
  const nearScreen = new IntersectionObserver(
    (entries) => {
      const near = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
      elements.filter((element) => near.includes(watched(element))).forEach(draw);
    },
    { rootMargin: "600px" },
  );
  for (const element of elements) {
    nearScreen.observe(watched(element));
    const chart = element.querySelector(".rg-chart");
    chart.after(make("div", { className: "rg-ring", hidden: true }), make("div", { className: "rg-card", role: "status" }));
    const hover = (node) => pointed.get(element)?.pinned || point(element, node);
    chart.addEventListener("pointermove", (event) => event.pointerType === "mouse" && !event.buttons && hover(nearest(element, event)));
    chart.addEventListener("pointerleave", () => hover());
    chart.addEventListener("click", (event) => point(element, nearest(element, event), true));
    chart.addEventListener("change", () => point(element));
    chart.addEventListener("keydown", (event) => {
      if (event.target !== chart || !/^(Arrow\w+|Home|End)$/.test(event.key)) return;
      event.preventDefault();
      step(element, event.key);
    });
    addEventListener("keydown", (event) => event.key === "Escape" && point(element));
    addEventListener("pointerdown", (event) => element.contains(event.target) || (pointed.get(element)?.node && point(element)));
    for (const button of all("button[data-format]", element)) button.addEventListener("click", () => download(element, button.dataset.format));
  }
  if (elements.length) loadVega();

  // A row lights its dot wherever that is drawn. Pressing the row goes to the first such chart.
  for (const table of all(".rg-table[data-cards]")) {
    const page = table.closest("article");
    all("tbody tr", table).forEach((row, place) => {
      const card = JSON.parse(table.dataset.cards)[place];
      const showing = all("figure.rg-figure", page).filter((element) => {
        const column = figureOf(element).columns.indexOf("card");
        return column >= 0 && figureOf(element).rows.some((cells) => isSame(element, card, cells[column]));
      });
      if (!showing.length) return;
      Object.assign(row, { tabIndex: 0 }).dataset.card = card;
      const light = (element, pinned) => point(element, marksOf(element).findLast((node) => isSame(element, card, cardOf(node))), pinned);
      async function visit() {
        showing[0].closest("details")?.setAttribute("open", "");
        await draw(showing[0]);
        showing[0].querySelector(".rg-chart").focus();
        light(showing[0], true);
      }
      const unpinned = () => showing.filter((element) => element.dataset.drawn && !pointed.get(element).pinned);
      for (const type of ["pointerenter", "focus"]) row.addEventListener(type, () => unpinned().forEach((element) => light(element)));
      for (const type of ["pointerleave", "blur"]) row.addEventListener(type, () => unpinned().forEach((element) => point(element)));
      row.addEventListener("click", (event) => event.target.closest("a") || !getSelection().isCollapsed || visit());
      row.addEventListener("keydown", (event) => event.key === "Enter" && event.target === row && visit());
    });
  }

  // Where room is short, such words may break, but never a number.
  for (const cell of all("article :is(td, th)")) cell.toggleAttribute("data-long", /\S{14}/.test(cell.textContent));

  // On a narrow screen, a table that would hide a column gives each row as a list.
  function fitTables(tables = all("article table:has(th + th)")) {
    for (const table of tables) {
      const headings = [...table.rows[0].cells].map((cell) => cell.textContent);
      for (const cell of all("td", table)) cell.dataset.heading = headings[cell.cellIndex];
      table.removeAttribute("data-stacked");
      const room = table.closest("details, article").getBoundingClientRect().right;
      table.toggleAttribute("data-stacked", innerWidth < 720 && table.rows[0].getBoundingClientRect().right > room + 1);
    }
  }

  const redraw = () => [...drawn.keys()].forEach(draw);
  new MutationObserver(redraw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  let resizing;
  const refit = () => {
    clearTimeout(resizing);
    resizing = setTimeout(() => (redraw(), fitTables()), 150);
  };
  for (const type of ["resize", "hashchange"]) addEventListener(type, refit);
  addEventListener("toggle", () => fitTables(), true);
  fitTables();
  addEventListener("beforeprint", () => {
    printing = true;
    elements.filter((element) => element.closest("article").offsetWidth).forEach(draw);
  });
  addEventListener("afterprint", () => {
    printing = false;
    redraw();
  });

  const numberIn = (cell) => Number(cell.textContent.replaceAll(",", "").replaceAll("−", "-"));
  function byCell(a, b) {
    const [first, second] = [numberIn(a), numberIn(b)];
    return isNaN(first) - isNaN(second) || first - second || a.textContent.localeCompare(b.textContent);
  }
  for (const heading of all(".rg-sortable th")) {
    const button = make("button", { type: "button" });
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

  for (const block of all("pre.rg-copy")) {
    const button = make("button", { type: "button", textContent: "Copy" });
    button.dataset.copy = block.textContent;
    block.prepend(button);
  }
  function copyOnPress(button) {
    button.ariaLive = "polite";
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(button.dataset.copy);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = "Copy"), 1500);
      } catch {
        prompt("Copy this:", button.dataset.copy); // a page on plain HTTP has no clipboard
      }
    });
  }
  all("button[data-copy]").forEach(copyOnPress);
  window.reportgen = { figures, copyOnPress, csvLine, fitTables };

  // The theme leaves these without a name, or out of the keyboard's reach.
  const mend = () => {
    for (const region of all(".md-typeset__scrollwrap, .md-typeset pre > code")) region.tabIndex = 0;
    document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
  };
  mend();
  addEventListener("load", mend);

  // The theme's menu button is a label, which no key can press.
  const drawer = document.getElementById("__drawer");
  if (!drawer) return; // a single file has none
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
})();
