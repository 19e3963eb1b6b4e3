"""The registry of log formats. It holds only names, so that options are checked without loading a reader."""

# Each is a module of reportgen.read.formats and a value of --format. A file goes to the last that recognises
# it, so the general come before the particular.
LOG_FORMATS = (
    "csv",
    "parquet",
    "xlsx",
    "stn",
    "ioh",
    "pycma",
    "recorder",
)
