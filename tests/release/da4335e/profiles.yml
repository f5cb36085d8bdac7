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
  07_group_probabilities: {repeats: 20}
  08_transductive_classifier: {repeats: 20}
  09_two_moons: {repeats: 10, extra_repeats: 200}
  10_uci_groups: {repeats: 10, extra_repeats: 0}
  11_recovering_values: {repeats: 12, large_repeats: 3, surveys: 100}
  12_learning_from_counts:
    repeats: 15
    comparison_repeats: 4
    fresh_repeats: 6
    survey_repeats: 3
    side_repeats: 6
    group_counts: "5,20,50,150"
  13_designing_a_release:
    repeats: 5
    workers: 4000
    voters: 1600
    band_counts: [2, 3, 5, 8, 12, 20]
    group_counts: [8, 32, 160, 530]
  14_audit_bands: {repeats: 5, example_rows: 10000}
  15_audit_groups: {repeats: 5}
  17_income_tables: {repeats: 400}
  18_split_tickets: {every: 1}
