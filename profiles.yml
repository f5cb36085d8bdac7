# Papermill parameters by profile and chapter. `all` sets one in every chapter that has it.

# Every chapter and data set, with few repeats: the notebooks' own defaults.
quick:

# The papers' protocols.
full:
  01_discretization: {repeats: 100}
  02_latent_densities: {repeats: 120}
  03_toy_example: {repeats: 120}
  04_bayesian_intervals: {repeats: 150}
  05_salary_simulation: {repeats: 100}
  06_benchmarks: {repeats: 150, large_repeats: 80}
  07_group_probabilities: {repeats: 12}
  08_transductive_classifier: {repeats: 20}
  09_two_moons: {repeats: 10, extra_repeats: 60}
  10_uci_groups: {repeats: 10, extra_repeats: 0}
  11_recovering_values: {repeats: 15, large_repeats: 6, surveys: 40}
  12_learning_from_counts:
    repeats: 4
    comparison_repeats: 4
    fresh_repeats: 10
    survey_repeats: 5
    side_repeats: 16
  13_designing_a_release:
    repeats: 5
    band_counts: [2, 5, 10, 20]
    group_counts: [4, 24, 120, 400]
  14_audit_bands: {repeats: 5, example_rows: 6000}
  15_audit_groups: {repeats: 5, example_rows: 2000}
  17_income_tables: {repeats: 100}
  19_banded_regression: {repeats: 26}
