"""Building, previewing and exporting the site."""
