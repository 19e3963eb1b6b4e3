"""Puts three top-level folders and mkdocs.yml inside the package, which pyproject.toml cannot do."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithMkDocsConfig(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("mkdocs.yml", str(Path(self.build_lib, "reportgen", "site_src", "mkdocs.yml")))


setup(
    packages=[
        *find_packages(include=["reportgen", "reportgen.*"]),
        *(f"reportgen.{name}" for name in ("flows", "site_src", "templates")),
    ],
    cmdclass={"build_py": BuildWithMkDocsConfig},
)
