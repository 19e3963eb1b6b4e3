"""The registry of log formats. It holds only names, so that options are checked without loading a reader."""

# Each is a module of reportgen.read.formats and a value of --format. A file goes to the last that recognises
# it, so the general come before the particular.
LOG_FORMATS = (
    "csv",
    "json",
    "ax",
    "bayes_opt",
    "nevergrad",
    "optuna_journal",
    "parquet",
    "xlsx",
    "spreadsheet_xml",
    "ansys",
    "dakota",
    "coco",
    "stn",
    "ioh",
    "pycma",
    "smac",
    "ray",
    "keras_tuner",
    "hydra",
    "jmetal",
    "optuna_sqlite",
    "openmdao",
    "pickle",
    "recorder",
)
