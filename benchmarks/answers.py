"""Does every page open with four lines that fit a first screen, and how many words does it show?

It measures the built sites of the output folders that it is given in Chromium, at 1280 x 800. With --logs it
first explains every log in those folders.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from playwright.sync_api import Page, sync_playwright

import reportgen

MOST_WORDS = 80
LABELS = ["Result", "Why", "How sure", "Next"]
SCREEN = {"width": 1280, "height": 800}
# The measured tables, as their README describes them.
RESULTS = {
    "arylation": ("yield", True),
    "amination": ("yield", True),
    "translation": ("dev_bleu", True),
    "alexnet": ("top_1", True),
    "deberta": ("matched_accuracy", True),
    "barrel": ("toughness", True),
    "nanoparticles": ("loss", False),
}
_MEASURE = """() => {
  const answer = document.querySelector(".rg-answer");
  if (!answer) return null;
  const words = (element) =>
    element.innerText.split(/\\s+/).filter((word) => /[\\p{L}\\p{N}]/u.test(word)).length;
  const lines = [...answer.querySelectorAll(".rg-line")];
  const said = lines.filter((line) => line.querySelector("span").innerText.trim());
  const article = document.querySelector("article");
  return {
    labels: said.map((line) => line.querySelector("b").innerText.trim()).filter(Boolean),
    words: lines.map(words).reduce((a, b) => a + b),
    bottom: answer.getBoundingClientRect().bottom,
    visible: words(article)
      - [...article.querySelectorAll(".vega-embed")].map(words).reduce((a, b) => a + b, 0),
  };
}"""


@dataclass(frozen=True)
class FirstScreen:
    path: Path
    labels: list[str]
    words: int  # of the answer, with its labels and headline
    bottom: float  # of the answer and the best settings, in pixels
    visible: int  # the whole page's words outside charts, with its folds shut

    @property
    def holds(self) -> bool:
        return self.labels == LABELS and self.words <= MOST_WORDS and self.bottom <= SCREEN["height"]


def first_screens(tab: Page, site: Path) -> Iterator[FirstScreen]:
    tab.set_viewport_size({"width": SCREEN["width"], "height": SCREEN["height"]})
    for path in sorted(site.resolve().rglob("*.html")):
        if "rg-answer" in path.read_text(encoding="utf-8"):
            tab.goto(path.as_uri(), wait_until="domcontentloaded")
            if found := tab.evaluate(_MEASURE):
                yield FirstScreen(path, **found)


def explained(folders: Sequence[Path], scratch: Path) -> Iterator[Path]:
    for log in sorted(path for folder in folders for path in folder.iterdir() if path.name != "README.md"):
        options = dict(zip(("fitness", "maximise"), RESULTS.get(log.stem, ()), strict=False))
        try:
            reportgen.explain(log, out=scratch / log.name, **options)
        except reportgen.InputError as error:
            print(f"{log.name} is refused: {error}")
        else:
            yield scratch / log.name


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="*", help="output folders")
    parser.add_argument("--logs", type=Path, nargs="*", default=[], help="folders of logs")
    args, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        folders = [*args.out, *explained(args.logs, Path(scratch))]
        with sync_playwright() as playwright:
            program = os.environ.get("REPORTGEN_BROWSER") or shutil.which("chromium")
            tab = playwright.chromium.launch(executable_path=program).new_page()
            tab.route("**/vega.js", lambda route: route.abort())  # the charts are slow, and lie below
            for out in folders:
                screens = list(first_screens(tab, out / "site"))
                pairs = [s.visible for s in screens if "pairs" in s.path.parts] or [screens[0].visible]
                print(
                    f"{out.name}: {sum(s.holds for s in screens)} of {len(screens)} answers hold; "
                    f"at most {max(s.words for s in screens)} words, "
                    f"down to {max(s.bottom for s in screens):.0f} px. "
                    f"A pair's page shows {mean(pairs):.0f} words, and at most {max(pairs)}."
                )
                for screen in (screen for screen in screens if not screen.holds):
                    failed = True
                    print(f"  {screen}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
