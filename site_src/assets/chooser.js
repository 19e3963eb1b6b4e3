// Lets the reader set limits on a page's designs, and shows those that remain in its chart and in a table.
(() => {
  "use strict";
  const { figures, copyOnPress, csvLine, fitTables } = window.reportgen;
  const MOST_DOTS = 250;
  const MOST_OPEN = innerWidth < 720 ? 5 : 9; // columns whose limits are not folded away
  const MOST_COLUMNS = 12;
  const MOST_REMEDIES = 3;
  const EXACT = 17; // digits

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }
  const button = (words, onclick, more) => make("button", { type: "button", onclick, ...more }, words);
  const counted = (count) => `${count.toLocaleString("en")} design${count === 1 ? "" : "s"}`;
  const listing = (words, type) => new Intl.ListFormat("en-GB", { type }).format(words);
  const sampled = (rows) => (rows.length <= MOST_DOTS ? rows : Array.from({ length: MOST_DOTS }, (_, i) => rows[Math.round((i * (rows.length - 1)) / (MOST_DOTS - 1))]));

  const formats = new Map();
  function rounded(value, digits, roundingMode) {
    const whole = Math.abs(value) < 1e9 ? String(Math.trunc(Math.abs(value))).length : 0;
    const options = { maximumSignificantDigits: Math.max(digits, whole), roundingMode, useGrouping: false, notation: "scientific" };
    const key = JSON.stringify(options);
    if (!formats.has(key)) formats.set(key, new Intl.NumberFormat("en", options));
    return Number(formats.get(key).format(value));
  }
  const GROUPED = new Intl.NumberFormat("en", { maximumSignificantDigits: EXACT });
  const spelled = (value) => (value && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e15) ? value.toExponential().replace("+", "") : GROUPED.format(value + 0)).replace(/^-/, "−");

  // A column of the designs, with the reader's limit on it. Limits include their ends, and a blank meets none.
  class Column {
    constructor(facts, cells) {
      Object.assign(this, facts, { cells, low: -Infinity, high: Infinity, refused: new Set() });
    }

    get isLimited() {
      return this.low > -Infinity || this.high < Infinity || this.refused.size > 0;
    }

    allows(value) {
      return value !== null && this.low <= value && value <= this.high && !this.refused.has(value);
    }

    // An objective never reads as better than it is, and no value as beyond a limit that it meets.
    printed(design) {
      const value = this.cells[design];
      if (value === null || this.labels) return this.labels?.[value] ?? "–";
      const mode = { 1: "ceil", "-1": "floor" }[this.sign] ?? "halfExpand";
      const figure = (digits) => rounded(this.sign && digits < 14 ? +value.toPrecision(14) : value, digits, mode);
      let digits = Number.isInteger(value) && !this.sign ? EXACT : this.digits;
      while (digits < EXACT && this.allows(value) && !this.allows(figure(digits))) digits++;
      return spelled(figure(digits));
    }

    measured(printed) {
      return this.unit && printed !== "–" ? `${printed} ${this.unit}` : printed;
    }

    exact(design, names = this.labels) {
      return names && this.cells[design] !== null ? names[this.cells[design]] : this.cells[design];
    }

    get present() {
      return [...new Set(this.cells)].filter((value) => value !== null).sort((a, b) => a - b);
    }

    get statement() {
      if (this.labels) return `${this.name} ${listing(this.present.filter((value) => this.allows(value)).map((value) => this.labels[value]), "disjunction") || "unticked"}`;
      const [low, high] = [this.low, this.high].map((end) => (isFinite(end) ? spelled(end) : ""));
      return this.measured(`${this.name} ${low && high ? `from ${low} to ${high}` : low ? `at least ${low}` : `at most ${high}`}`);
    }

    // The least change to the limit that lets this design in: its words, and a function that makes it.
    relaxed(design) {
      const value = this.cells[design];
      if (value === null) return [`any ${this.name}`, () => this.clear()];
      if (this.labels) return [`${this.name} ${this.labels[value]}`, () => (this.inputs.find((box) => +box.value === value).checked = true)];
      const ends = [value < this.low && [0, "from", "floor"], value > this.high && [1, "up to", "ceil"]].filter(Boolean);
      const wider = ends.map(([side, word, mode]) => [side, word, rounded(value, this.digits, mode)]);
      return [this.measured(`${this.name} ${wider.map(([, word, end]) => `${word} ${spelled(end)}`).join(" ")}`), () => wider.forEach(([side, , end]) => (this.inputs[side].value = end))];
    }

    control() {
      const { present } = this;
      const field = (words, end, mode) => make("label", {}, words, make("input", { type: "number", step: "any", placeholder: rounded(end, this.digits, mode), ariaLabel: `${this.title}: ${words}` }));
      const box = (value) => make("label", {}, make("input", { type: "checkbox", value, checked: true }), this.labels[value]);
      const fields = this.labels ? present.map(box) : [field("min", present[0], "floor"), field("max", present.at(-1), "ceil")];
      this.inputs = fields.map((label) => label.querySelector("input"));
      return make("fieldset", {}, make("legend", {}, this.title), make("div", { className: this.labels ? "rg-ticks" : "rg-ends" }, ...fields));
    }

    read() {
      if (this.labels) this.refused = new Set(this.inputs.filter((box) => !box.checked).map((box) => +box.value));
      else [this.low, this.high] = this.inputs.map((input, side) => (input.value === "" ? (side ? Infinity : -Infinity) : input.valueAsNumber));
      for (const input of this.inputs) input.ariaInvalid = input.validity.badInput ? "true" : null;
    }

    clear() {
      for (const input of this.inputs) Object.assign(input, this.labels ? { checked: true } : { value: "" });
    }
  }

  // Designs come sorted by their objectives, so only an earlier one can beat a later, and most often the last.
  function unbeaten(designs, goals, onFront) {
    const costs = goals.map((goal) => goal.costs);
    const beats = (a, b) => costs.every((cost) => cost[a] <= cost[b]) && costs.some((cost) => cost[a] < cost[b]);
    const kept = [];
    for (const design of designs) if (onFront[design] || kept.findLastIndex((other) => beats(other, design)) < 0) kept.push(design);
    return kept;
  }

  // For each smallest set of limits that keeps a design out, the design that misses them by least.
  function nearMisses(designs, limited) {
    const widths = new Map(limited.map((column) => [column, column.present]).map(([column, values]) => [column, values.at(-1) - values[0] || 1]));
    const miss = (column, value) => (value === null ? Infinity : column.labels ? 0 : Math.max(column.low - value, value - column.high) / widths.get(column));
    const nearest = new Map();
    for (const design of designs) {
      const broken = limited.filter((column) => !column.allows(column.cells[design]));
      const [key, by] = [String(broken.map((column) => limited.indexOf(column))), broken.reduce((sum, column) => sum + miss(column, column.cells[design]), 0)];
      if (!nearest.has(key) || by < nearest.get(key).by) nearest.set(key, { design, broken, by });
    }
    const found = [...nearest.values()].sort((a, b) => a.broken.length - b.broken.length || a.by - b.by);
    return found.filter(({ broken }) => broken.length === found[0].broken.length).slice(0, MOST_REMEDIES);
  }

  class Chooser {
    constructor(root) {
      this.root = root;
      this.figure = figures.get(root.querySelector("figure"));
      this.offer = this.figure.solutions.offer;
      this.columns = this.offer.columns.map((facts, j) => new Column(facts, this.offer.cells[j]));
      this.shown = this.columns.filter((column) => column.is_shown);
      this.goals = this.columns.filter((column) => column.sign);
      if (this.goals.length > 1) this.shown.sort((a, b) => (a.role === "result") - (b.role === "result"));
      for (const goal of this.goals) goal.costs = Float64Array.from(goal.cells, (value) => goal.sign * value);
      this.designs = this.offer.names.map((_, design) => design);
      this.cards = new Map();
      this.order = null; // until a heading is pressed
      this.build();
      this.filter();
    }

    build() {
      const { root, offer, shown } = this;
      const open = shown.length <= MOST_OPEN ? shown : shown.filter((column, j) => column.sign || (this.goals.length === 1 && column.role === "result" && j < MOST_OPEN));
      const fields = (columns) => make("div", { className: "rg-fields" }, ...columns.map((column) => column.control()));
      const folded = shown.filter((column) => !open.includes(column));
      const limits = make("div", { className: "rg-limits", role: "group", ariaLabel: "Limits on the designs", oninput: () => this.filter() }, make("strong", {}, "Set your limits"), fields(open));
      if (folded.length) limits.append(make("details", {}, make("summary", {}, `Limits on ${counted(folded.length).replace("design", "more column")}`), fields(folded)));
      this.status = make("div", { className: "rg-remain", role: "status" });
      this.clear = button("Clear the limits", () => this.change(() => shown.forEach((column) => column.clear())));
      limits.append(this.clear);
      root.prepend(limits, this.status);
      this.caveat = root.querySelector(".rg-reach");
      this.caveat?.remove();

      this.beaten = make("input", { type: "checkbox", checked: !offer.hides_beaten, oninput: () => this.filter() });
      const mayHide = offer.is_directed && this.goals.length > 1 && offer.on_front.includes(0);
      this.table = make("table", {}, make("caption", {}, "The designs that remain"), make("thead"), make("tbody"));
      this.place = make("span");
      this.turns = [-1, 1].map((by) => button(by < 0 ? "Previous" : "Next", () => this.turns[+(by > 0)].ariaDisabled === "true" || this.turnTo(this.first + by * this.pageSize)));
      const pager = make("div", { className: "rg-pager" }, this.turns[0], this.place, this.turns[1], ...(mayHide ? [make("label", {}, this.beaten, "Also list those that another beats")] : []));
      this.figure.element.after(make("div", { className: "rg-remaining" }, make("div", { className: "rg-rows" }, this.table), pager));

      this.figure.csv = () => this.csv();
      this.figure.onPin = (card) => {
        const at = this.listed.findIndex((design) => this.cards.get(design) === card);
        if (at >= 0) this.turnTo(at - (at % this.pageSize), false);
      };
      root.dataset.live = "";
    }

    get pageSize() {
      return innerWidth < 720 ? 5 : 10;
    }

    // The pressed button goes away, so the focus moves to what has changed.
    change(act) {
      act();
      this.filter();
      this.status.tabIndex = -1;
      this.status.focus({ preventScroll: true });
    }

    filter() {
      for (const column of this.shown) column.read();
      this.limited = this.shown.filter((column) => column.isLimited);
      this.remaining = this.designs.filter((design) => this.limited.every((column) => column.allows(column.cells[design])));
      this.listed = this.beaten.checked ? [...this.remaining] : unbeaten(this.remaining, this.goals, this.offer.on_front);
      this.drawn = this.spread(this.listed.filter((design) => this.limited.length || !this.isFar(design)));
      this.root.toggleAttribute("data-limited", this.limited.length > 0);
      this.root.toggleAttribute("data-none", !this.remaining.length);
      this.clear.hidden = !this.limited.length;
      this.tell();
      this.head();
      this.sort();
    }

    // A sample by rank alone would thin a sparse stretch of a front until it seemed to have gaps.
    spread(designs) {
      if (this.goals.length !== 2 || designs.length <= MOST_DOTS) return sampled(designs);
      const [across, up] = this.goals.map(({ costs }) => {
        const own = designs.map((design) => costs[design]);
        const width = (Math.max(...own) - Math.min(...own)) / (MOST_DOTS / 2) || 1;
        return own.map((cost) => Math.floor(cost / width));
      });
      return sampled([...new Map(designs.map((design, i) => [`${across[i]} ${up[i]}`, design])).values()]);
    }

    // A design that stays on the front by a hair may lie so far out that it would squash the chart.
    isFar(design) {
      this.box ??= this.goals.map((goal, j) => this.figure.rows.map((row) => goal.sign * row.objectives?.[j])).map((costs) => 2 * Math.max(...costs) - Math.min(...costs));
      return this.offer.on_front[design] && this.goals.some((goal, j) => goal.costs[design] > this.box[j]);
    }

    // Whether the page is sure to hold the best design under that limit.
    isExactFor(column) {
      const cutsWorseSide = (column.sign > 0 && column.low === -Infinity) || (column.sign < 0 && column.high === Infinity);
      const { reach } = this.caveat.dataset;
      return reach !== "thinned" && (cutsWorseSide || (reach === "choices" && column.role === "variable" && Boolean(column.labels)));
    }

    tell() {
      const { remaining, listed, limited } = this;
      const limits = limited.length ? ` with ${listing(limited.map((column) => column.statement))}` : "";
      const unread = this.shown.filter((column) => column.inputs.some((input) => input.validity.badInput));
      const warnings = unread.map((column) => make("p", {}, `A limit on ${column.name} is not a number, and is left out.`));
      if (this.caveat && limited.some((column) => !this.isExactFor(column))) warnings.push(this.caveat);
      if (!remaining.length) {
        const remedies = nearMisses(this.designs, limited).map(({ design, broken }) => broken.map((column) => column.relaxed(design)));
        const offers = remedies.map((steps) => make("li", {}, button(`Allow ${listing(steps.map(([words]) => words))}`, () => this.change(() => steps.forEach(([, act]) => act())))));
        this.bests = [];
        return this.status.replaceChildren(make("p", {}, make("b", {}, "No design remains"), `${limits}. The least that would let one in:`), make("ul", {}, ...offers), ...warnings);
      }
      const hidden = remaining.length - listed.length;
      const verb = limited.length ? (listed.length === 1 ? " remains" : " remain") : " to choose from";
      const others = hidden && limited.length && !this.caveat ? `, besides ${hidden.toLocaleString("en")} that ${listed.length === 1 ? "it beats" : "these beat"}` : "";
      const ends = this.goals.flatMap((goal) => (this.offer.is_directed ? [goal.sign] : [1, -1]).map((sign) => [goal, sign]));
      this.bests = ends.map(([goal, sign]) => remaining.reduce((best, design) => (sign * goal.cells[design] < sign * goal.cells[best] ? design : best)));
      const lines = ends.map(([goal, sign], j) => {
        const [design, name] = [this.bests[j], `${sign > 0 ? "Lowest" : "Highest"} ${goal.name}`];
        const beside = [...new Set([...this.goals.slice(0, this.goals.length > 3 ? 0 : 3), ...limited])].filter((column) => column !== goal);
        const rest = beside.length ? `, with ${listing(beside.map((column) => `${column.name} ${column.measured(column.printed(design))}`))}` : "";
        return make("li", {}, make("span", {}, `${name}: `, make("b", {}, goal.measured(goal.printed(design))), rest), this.copy(design, `the design with the ${name[0].toLowerCase()}${name.slice(1)}`));
      });
      this.status.replaceChildren(make("p", {}, make("b", {}, counted(listed.length)), `${verb}${limits}${others}.`), make("ul", {}, ...lines), ...warnings);
    }

    // With every digit, so it is the very design that was evaluated.
    copy(design, name) {
      const entries = this.columns.filter((column) => column.is_copied && column.cells[design] !== null).map((column) => `${JSON.stringify(column.name)}: ${JSON.stringify(column.exact(design, column.values))}`);
      const press = button("Copy", null, { ariaLabel: `Copy ${name}` });
      press.dataset.copy = `{${entries.join(", ")}}`;
      copyOnPress(press);
      return press;
    }

    head() {
      this.tabled = this.shown.filter((column, j) => j < MOST_COLUMNS || column.isLimited || column.role === "algorithm");
      const heading = (column) => (column.heading ??= make("th", { scope: "col", className: column.labels ? "" : "rg-number" }, button(column.title, () => this.sortBy(column))));
      this.table.tHead.replaceChildren(make("tr", {}, make("th", { scope: "col" }, "Design"), ...this.tabled.map(heading)));
    }

    sortBy(column) {
      this.order = [column, column.heading.ariaSort === "ascending" ? -1 : 1];
      this.sort();
    }

    // At first by an objective that has no limit, so that the best under the limits leads; or without any, those that span the front.
    sort() {
      const free = this.goals.find((goal) => !goal.isLimited) ?? this.goals[0];
      const [by, sign] = this.order ?? [free, free.sign];
      const leading = this.order || this.limited.length ? {} : this.offer.marks;
      for (const column of this.tabled) column.heading.ariaSort = column === by && !Object.keys(leading).length ? (sign > 0 ? "ascending" : "descending") : null;
      const ranks = by.labels && [...by.labels].sort(new Intl.Collator("en", { numeric: true }).compare);
      const keys = by.cells.map((value) => (value === null ? Infinity : sign * (ranks ? ranks.indexOf(by.labels[value]) : value)));
      this.listed.sort((a, b) => (b in leading) - (a in leading) || keys[a] - keys[b] || a - b);
      this.turnTo(0);
    }

    turnTo(first, redraws = true) {
      const { listed } = this;
      const page = listed.slice((this.first = Math.max(0, first)), this.first + this.pageSize);
      this.table.tBodies[0].replaceChildren(...page.map((design) => this.row(design)));
      this.place.textContent = `${(this.first + 1).toLocaleString("en")}–${(this.first + page.length).toLocaleString("en")} of ${listed.length.toLocaleString("en")}`;
      [this.turns[0].ariaDisabled, this.turns[1].ariaDisabled] = [String(!this.first), String(this.first + page.length >= listed.length)];
      fitTables([this.table]);
      if (redraws) this.plot(page);
    }

    row(design) {
      const [name, mark] = [this.offer.names[design], this.offer.marks[design]];
      const label = make("th", { scope: "row" }, this.copy(design, `the design with ${this.goals[0].title} ${this.goals[0].printed(design)}`), mark?.label ? make("b", {}, mark.label) : name);
      const row = make("tr", {}, label, ...this.tabled.map((column) => make("td", { className: column.labels ? "" : "rg-number" }, column.printed(design))));
      row.dataset.card = this.card(design);
      for (const type of ["pointerenter", "focusin"]) row.addEventListener(type, () => this.figure.light(this.card(design)));
      for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => this.figure.light());
      return row;
    }

    card(design) {
      if (!this.cards.has(design)) {
        const of = (...roles) => this.columns.filter((column) => roles.includes(column.role));
        const name = [...of("algorithm").map((column) => column.printed(design)), this.offer.names[design]].filter(Boolean).join(", ");
        const results = of("objective", "result").map((column) => [column.title, column.printed(design)]);
        this.cards.set(design, this.figure.card(name, results, new Map(of("variable").map((column) => [column.title, column.exact(design)]))));
      }
      return this.cards.get(design);
    }

    // A sample of what is listed, with the table's rows and the marked designs, over a pale trace of the rest.
    plot(page) {
      const { offer } = this;
      const listed = new Set(this.listed);
      this.trace ??= this.spread(this.designs.filter((design) => (!offer.hides_beaten || offer.on_front[design]) && !this.isFar(design)));
      const special = [...page, ...this.bests].filter((design) => this.limited.length || !this.isFar(design));
      const designs = new Set([...this.trace.filter((design) => !listed.has(design)), ...this.drawn, ...special, ...Object.keys(offer.marks).map(Number)]);
      const measures = this.columns.filter((column) => column.sign || column.role === "result");
      const variables = this.columns.filter((column) => column.role === "variable");
      const colours = this.figure.bands.map((band) => [band, band.position ? variables[band.position - 1] : this.columns.at(-1)]);
      const dot = (design) => {
        const values = measures.map((column) => column.cells[design]);
        const shown = colours.map(([band, column]) => (band.position ? column.cells[design] : Math.max(0, band.labels.indexOf(column.exact(design)))));
        return { objectives: values, measures: values, shown, role: offer.marks[design]?.role, ...(listed.has(design) ? { card: this.card(design) } : { ruled_out: true }) };
      };
      this.figure.show([...designs].map(dot));
    }

    csv() {
      const titles = this.columns.map(({ title, role }, j) => (title === "design" || this.columns.findIndex((other) => other.title === title) < j ? `${title} (${role})` : title));
      return [["design", ...titles], ...this.listed.map((design) => [this.offer.names[design], ...this.columns.map((column) => column.exact(design))])].map(csvLine);
    }
  }

  for (const root of document.querySelectorAll(".rg-chooser")) new Chooser(root);
})();
