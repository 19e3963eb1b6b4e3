# The configuration of every report. `reportgen site` adds the title, the folders and the navigation.
site_name: reportgen
docs_dir: site_src
strict: true
use_directory_urls: false
not_in_nav: |
  /pairs/
  /problems/

theme:
  name: material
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
  - search
  - offline

markdown_extensions:
  - attr_list
  - md_in_html
  - tables
  - toc:
      toc_depth: 2

extra:
  generator: false
  polyfills:
    - assets/iframe-worker.js

extra_css:
  - assets/report.css
extra_javascript:
  - assets/report.js
  - assets/chooser.js
