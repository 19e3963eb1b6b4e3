"""Written pages, styles and scripts that every report carries."""
