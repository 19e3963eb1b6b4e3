# The configuration of every report. It gains the title and the navigation, and is written beside the
# report's `docs/` and `overrides/`, as `reportgen export --sources` shows.
site_name: reportgen
strict: true
use_directory_urls: false
not_in_nav: |
  /pairs/
  /problems/
# The theme's source maps, and its search in other languages.
exclude_docs: |
  *.map
  /assets/javascripts/lunr/
# A section that failed is left out, and a link to it must not cost the whole site.
validation:
  links:
    anchors: ignore

theme:
  name: material
  variant: classic # Zensical's name for Material's look
  custom_dir: overrides
  font: false
  icon:
    logo: material/chart-timeline-variant
  features:
    - navigation.indexes
    - navigation.prune
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to the dark theme }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to the light theme }

plugins:
  - search: # the theme's defaults, which it is slow to look up
      lang: en
      separator: '[\s\-]+'
      pipeline: [stopWordFilter]
  - offline

markdown_extensions:
  attr_list: {}
  fenced_code: {}
  md_in_html: {}
  tables: {}
  toc: { toc_depth: 2 }

extra:
  generator: false
  polyfills:
    - assets/iframe-worker.js

extra_css:
  - assets/report.css
extra_javascript:
  - assets/report.js
  - assets/chooser.js
