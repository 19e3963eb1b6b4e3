"""Puts the top-level mkdocs.yml into the wheel, which pyproject.toml alone cannot do."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMkDocsConfig(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("mkdocs.yml", str(Path(self.build_lib, "reportgen", "site_src", "mkdocs.yml")))


setup(cmdclass={"build_py": BuildWithMkDocsConfig})
