site_name: deap-ge
theme:
  name: readthedocs
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            filters: ["!^_"]
            heading_level: 2
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: true
            show_root_members_full_path: false
            show_source: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Evolve a grammar's sentences:
      - grammars.md
      - mappers.md
      - search.md
      - default-search.md
      - fitness.md
      - examples.md
      - migrating.md
  - Find formulas and functions:
      - estimators.md
      - formula-search.md
      - srbench.md
      - formulas.md
      - synthesis.md
  - Rate and match texts:
      - raters.md
      - measures.md
      - stackers.md
      - evaluation.md
  - Run experiments:
      - studies.md
      - analysis.md
      - reproduction.md
  - Look something up:
      - speed.md
      - limits.md
      - formats.md
      - api.md
  - Extend it:
      - extending.md
      - architecture.md
