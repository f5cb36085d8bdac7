# Papermill parameters by profile and chapter. `all` sets one in every chapter that has it.

# Every chapter and data set, with few repeats: the notebooks' own defaults.
quick:

# The papers' protocols.
full:
  01_discretization: {repeats: 200}
  02_latent_densities: {repeats: 30}
  03_toy_example: {repeats: 100}
  04_bayesian_intervals: {repeats: 100}
  05_salary_simulation: {repeats: 100}
  06_benchmarks: {repeats: 100, large_repeats: 20}
  07_group_probabilities: {repeats: 20}
  08_transductive_classifier: {repeats: 20}
  09_two_moons: {repeats: 10, grid: wide}
  10_uci_groups: {repeats: 10, grid: wide}
  11_recovering_values: {repeats: 80, large_repeats: 20, surveys: 200}
  12_learning_from_counts: {repeats: 50, comparison_repeats: 8, side_repeats: 20, grid: wide}
  13_designing_a_release:
    repeats: 10
    workers: 8000
    voters: 2400
    band_counts: [2, 3, 4, 5, 8, 12, 20]
    group_counts: [8, 24, 80, 240, 480, 800]
  14_audit_bands: {repeats: 5, example_rows: 28155}
  15_audit_groups: {repeats: 10}
