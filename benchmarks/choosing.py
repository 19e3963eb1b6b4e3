"""Does a large front stay quick to filter, and is the best design that a page names under limits the best?"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import describe_machine
from playwright.sync_api import Page, sync_playwright

import reportgen

# From a change of a limit to the frame that shows its table and chart.
TIME_LIMITS = """async (limits) => {
  const input = document.querySelectorAll(".rg-ends input")[3], times = [];
  for (const limit of limits) {
    const start = performance.now();
    input.value = limit;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""
# The design that is named first, whether a caveat stands by it, and whether a remedy lets one in.
ASK = """(limits) => {
  document.querySelector(".rg-limits > button").click();
  for (const input of document.querySelectorAll(".rg-limits input")) {
    const wanted = limits[input.ariaLabel ?? input.parentElement.textContent];
    if (wanted !== undefined) input[input.type === "number" ? "value" : "checked"] = wanted;
  }
  document.querySelector(".rg-limits").dispatchEvent(new Event("input"));
  const named = () => document.querySelector(".rg-remain [data-copy]")?.dataset.copy ?? null;
  const answer = [named(), Boolean(document.querySelector(".rg-reach"))];
  if (!answer[0]) document.querySelector(".rg-remain li button").click();
  return [...answer, Boolean(named())];
}"""


def designs(count: int, objectives: int, seed: int, behind: float) -> pd.DataFrame:
    """On a sphere, or up to `behind` of its radius outside it, where the second metal lies further out."""
    generator = np.random.default_rng(seed)
    x, values = generator.random((count, 5)), np.abs(generator.normal(size=(count, objectives)))
    table = pd.DataFrame(x, columns=list("abcde")).assign(metal=generator.choice(["steel", "zinc"], count))
    radius = 1 + behind * (1 - x[:, 0] + (table.metal == "zinc").to_numpy())
    values *= (radius / np.linalg.norm(values, axis=1))[:, None]
    return table.assign(**{f"f{j + 1}": column for j, column in enumerate(values.T)})


def opened(page: Page, table: pd.DataFrame, path: Path) -> None:
    goals = [f"{name}:min" for name in table if name.startswith("f")]
    reportgen.explain(table, objectives=goals, variables=[*"abcde", "metal"], data="design").html(path)
    page.goto(path.as_uri())
    page.locator(".rg-chooser figure").scroll_into_view_if_needed()
    page.locator(".rg-chooser [data-drawn]").wait_for()


def speed(page: Page, folder: Path, seed: int) -> None:
    for objectives in (2, 10):
        times = {}
        for count in (500, 5_000):
            opened(page, designs(count, objectives, seed, 0), path := folder / f"{objectives}-{count}.html")
            times[count] = np.median(page.evaluate(TIME_LIMITS, np.linspace(0.95, 0.55, 15).tolist()))
            offered = page.evaluate("[...reportgen.figures.values()][0].solutions.offer.names.length")
            size = path.stat().st_size / 1e6
            print(
                f"{objectives} objectives, {offered} of {count} designs: {times[count]:.0f} ms, {size:.1f} MB"
            )
        print(f"  ten times the designs take {times[5_000] / times[500]:.2f} times as long", flush=True)


def truth(page: Page, folder: Path, seed: int, questions: int) -> None:
    opened(page, table := designs(12_000, 2, seed, 0.3), folder / "truth.html")
    generator, results = np.random.default_rng(seed), []
    for _ in range(questions):
        high, most = np.round(generator.uniform(-0.1, 1.1, 2), 3).tolist()
        limits, meets = {"f2: max": high}, table.f2 <= high
        if generator.random() < 0.5:
            limits, meets = limits | {"steel": False}, meets & (table.metal == "zinc")
        if generator.random() < 0.3:
            limits, meets = limits | {"a: max": most}, meets & (table.a <= most)
        named, has_caveat, is_mended = page.evaluate(ASK, limits)
        true = table.a[table.f1[meets].idxmin()] if meets.any() else None
        results.append((has_caveat, (named and json.loads(named)["a"]) != true, not named, not is_mended))
    caveat, wrong, empty, unmended = np.array(results).T
    print(f"Without a caveat: {wrong[~caveat].sum()} of {(~caveat).sum()} answers are not the best")
    print(f"With one: {wrong[caveat].sum()} of {caveat.sum()}")
    print(f"Remedies that let no design in: {unmended.sum()} of {empty.sum()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4100)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--browser", default=shutil.which("chromium"))
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=arguments.browser).new_page()
        speed(tab, Path(scratch), arguments.seed)
        truth(tab, Path(scratch), arguments.seed, arguments.questions)
