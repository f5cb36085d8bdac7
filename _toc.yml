format: jb-book
root: book/intro
parts:
  - caption: Start here
    chapters:
      - file: book/explore
      - file: book/primer
      - file: book/verdicts
  - caption: "Part I: Bands"
    chapters:
      - file: notebooks/01_discretization
      - file: notebooks/02_latent_densities
      - file: notebooks/03_toy_example
      - file: notebooks/04_bayesian_intervals
      - file: notebooks/05_salary_simulation
      - file: notebooks/06_benchmarks
  - caption: "Part II: Groups"
    chapters:
      - file: notebooks/07_group_probabilities
      - file: notebooks/08_transductive_classifier
      - file: notebooks/09_two_moons
      - file: notebooks/10_uci_groups
  - caption: "Part III: Beyond the papers"
    chapters:
      - file: notebooks/11_recovering_values
      - file: notebooks/12_learning_from_counts
      - file: notebooks/13_designing_a_release
      - file: notebooks/14_audit_bands
      - file: notebooks/15_audit_groups
      - file: notebooks/16_scorecard
  - caption: "Part IV: In the field"
    chapters:
      - file: notebooks/17_income_tables
      - file: notebooks/18_split_tickets
      - file: notebooks/19_banded_regression
  - caption: Manual
    chapters:
      - file: book/manual/building
      - file: book/manual/reruns
      - file: book/manual/recover
      - file: book/manual/summarize
      - file: book/manual/regress
      - file: book/manual/classify
      - file: book/manual/crosstab
      - file: book/manual/audit-bands
      - file: book/manual/audit-groups
      - file: book/manual/files
      - file: book/manual/published
      - file: book/manual/band-estimators
      - file: book/manual/group-estimators
      - file: book/manual/teaching
      - file: book/manual/performance
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/notation
      - file: book/data
      - file: book/results
      - file: book/api
      - file: book/references
