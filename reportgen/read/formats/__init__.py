"""From a file to a table or to runs: one module for each name in `reportgen.core.log_formats`."""
