# The meaning and unit of each column of the result files, by chapter. A key is `column` or
# `table.column`, and may hold `*`. Those under `all` hold in every chapter.
all:
  seed: The seed of every random draw
  repeat: The number of the repeat, from 0
  seconds: Time taken, in seconds; it does not follow from the seed
"01":
  method: How the edges were chosen
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  rows: Number of rows
  dataset: The data set
  n_bands: Number of bands
  hidden: Variance within the bands, as a fraction of the whole variance
  rival: The edges that k-means edges are compared with
  fresh_edges.gain: Median fraction of the rival's hidden variance that k-means edges remove
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  exact_a_band: Exact values drawn from each band
  relative_mse: MSE of their band means, divided by that of the true band means
  band: The band's code, from 0
  held: Fraction of the band's other values within 1.96 standard deviations of the mean of ten exact ones
"02":
  source: The rows that the normal was fitted to
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  rows: Number of rows
  mean: The normal's mean, in the value's units
  sd: The normal's standard deviation, in the value's units
  distance: Median of the largest gap between the fitted and the true distribution function
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  level: The fraction of the values that the interval was built to hold
  interval_scores.coverage: Fraction of the banded rows' values inside the interval
  interval_scores.width: The interval's mean width, in the value's units
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  interval score: Mean width plus 40 times the mean miss, in the value's units
  regressor: What replaces least squares
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
"03":
  noise: Standard deviation of the noise
  share: Exact rows, as a fraction of all rows
  mse: Mean squared gap between the heights of the two density curves
  jensen_shannon: Jensen-Shannon divergence of the two density curves, in bits
  mean_gap: Largest error in a band's mean, in that band's standard deviations
  rows: Number of rows
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  repeats: Number of repeats behind the row
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_out_high: 95th centile over the repeats of mse_out
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_out_low: 5th centile over the repeats of r2_out
  r2_out_high: 95th centile over the repeats of r2_out
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  mse_in_low: 5th centile over the repeats of mse_in
  mse_in_high: 95th centile over the repeats of mse_in
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  r2_in_low: 5th centile over the repeats of r2_in
  r2_in_high: 95th centile over the repeats of r2_in
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  seconds: Our processor time for one fit, in seconds
  printed_seconds: The paper's computing time, in seconds
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  printed_gain: The same fraction in the paper's table
  errors_below_*: Standard errors by which the printed MSE lies below the floor, with this many rows
  printed_mse_all: 'The paper''s MSE over all rows: its two MSEs, weighted by their rows'
  stated edges: Our median MSE over all rows of the paper's draw, with the edges it states
  five quantile bands: The same, with five bands of equal size
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
"04":
  share: Exact rows, as a fraction of all rows
  model: One of the paper's four models, or a baseline
  r_hat: R-hat; for a whole fit, the largest
  ess_bulk: Effective sample size, in draws; for a whole fit, the smallest
  divergences: Number of divergent draws
  mean_gap: Distance between the two methods' estimates, in posterior standard deviations
  width_nuts: Mean width of the sampler's 95% intervals, in the value's units
  width_exact: Mean width of quadrature's 95% intervals, in the value's units
  seconds: Our processor time for one fit, in seconds
  printed_seconds: The paper's computing time, in seconds
  rows: Number of rows
  kind: 'What the interval is for: the mean, or a new value'
  reading: The reading of the density features; any, for a model that has none
  score: Median interval score, in the value's units
  repeats: Number of repeats behind the row
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  coverage_low: 5th centile over the repeats of coverage
  coverage_high: 95th centile over the repeats of coverage
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  width_low: 5th centile over the repeats of width
  width_high: 95th centile over the repeats of width
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  ratio_low: 5th centile over the repeats of ratio
  ratio_high: 95th centile over the repeats of ratio
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  distance: Median root mean squared distance between the Bayesian and the least-squares estimates, in the value's units
  width_cut: Median fraction of the width that the densities remove
  score_cut: Median fraction of the interval score that the densities remove
  coverage_rise: Median rise in coverage from the densities, as a fraction
  ratio_cut: Median fraction of the ratio of coverage to width that the densities remove
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
"05":
  dataset: 'Table 3''s data set: equations 1 and 2 at 3,000 rows, then at 5,000'
  model: One of the paper's four models, or a baseline
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  share: Exact rows, as a fraction of all rows
  reading: The reading of the density features; any, for a model that has none
  repeats: Number of repeats behind the row
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_out_high: 95th centile over the repeats of mse_out
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  r2_out_low: 5th centile over the repeats of r2_out
  r2_out_high: 95th centile over the repeats of r2_out
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  mse_in_low: 5th centile over the repeats of mse_in
  mse_in_high: 95th centile over the repeats of mse_in
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  r2_in_low: 5th centile over the repeats of r2_in
  r2_in_high: 95th centile over the repeats of r2_in
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  printed_gain: The same fraction in the paper's table
  logarithms.model: A model with its reading, or the regression on logarithms
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
"06":
  dataset: The data set, whose target is scaled to run from 0 to 1; own, for a reader's file
  bands: Number of bands
  edges: The edges, in the target's own units
  table[45].min: Our smallest value of the target, in its own units
  table[45].mean: Our mean of the target, in its own units
  table[45].max: Our largest value of the target, in its own units
  table[45].printed_min: The paper's smallest value of the target, in its own units
  table[45].printed_mean: The paper's mean of the target, in its own units
  table[45].printed_max: The paper's largest value of the target, in its own units
  target: The column that is banded
  unit: Its unit
  rows: Number of rows
  table[45].features: 'Our number of columns: the encoded features and the target'
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  table[45].scaled_mean: Our mean of the target, scaled to run from 0 to 1
  table[45].scaled_iqr: Our interquartile range of the scaled target
  printed_rows: The paper's number of rows
  table[45].printed_features: 'The paper''s number of columns: the encoded features and the target'
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  table[45].printed_scaled_mean: The paper's mean of the target, scaled to run from 0 to 1
  table[45].printed_scaled_iqr: The paper's interquartile range of the scaled target
  share: Exact rows, as a fraction of all rows
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  repeats: Number of repeats behind the row
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_out_high: 95th centile over the repeats of mse_out
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_out_low: 5th centile over the repeats of r2_out
  r2_out_high: 95th centile over the repeats of r2_out
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  mse_in_low: 5th centile over the repeats of mse_in
  mse_in_high: 95th centile over the repeats of mse_in
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  r2_in_low: 5th centile over the repeats of r2_in
  r2_in_high: 95th centile over the repeats of r2_in
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  printed_gain: The same fraction in the paper's table
  model_1: Our median out-of-sample MSE of model 1
  readings.printed: MSE of model 2, printed
  readings.as_written: MSE of model 2, as written
  readings.band_aware: MSE of model 2, band-aware
  readings.sampled: MSE of model 2, sampled
  readings.literal: MSE of model 2, literal counts
  readings.oracle: MSE of model 2, oracle
  title: The data set's name in the text
  rows_a_column: Exact rows for each column of model 3
  relative_mse: Median of model 3's MSE divided by the band mean's
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
"07":
  town: The invented voter's group
  age: The invented voter's age, in years
  secret vote: The invented voter's label, 0 or 1
  share: Positive labels in the voter's town, as a fraction
  A: Fitted slope of the sigmoid
  B: Fitted offset of the sigmoid
  fitted: Calibration error of the fitted sigmoid, in percentage points
  simplified: Calibration error with A = 1 and B = 0, in percentage points
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  disclosed: Training rows in groups of one class, in per cent
  guessed: Training rows that have their group's commoner label, in per cent
  members: Groups' own members whose label an outsider guesses from the shares and features, in per cent
  blind: Groups' own members who have the commoner label of all, in per cent
"08":
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  regressor: The model inside the method
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  gain: Test accuracy less the majority rate, in percentage points
  calibration_error: Mean gap between probability and share over five bins, in points
"09":
  data set: The data set
  rows: Number of rows
  features: Number of features
  positive (%): Rows with a positive label, in per cent
  missing cells: Number of missing values among the features
  training rows: Number of rows that are grouped and trained on
  test rows: Number of rows that are scored
  regressor: The model inside the method
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  parameter: The parameter that is tuned
  always_tried: The values that every search tries
  lowest: The lowest value that a search can reach
  highest: The highest value that a search can reach
  settings_tried: Number of settings that a search tried
  grids.at_an_end: Searches that chose an end of the range, as a fraction
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  n_groups: Number of groups
  mean: Mean test accuracy over the repeats, in per cent
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  members: Groups' own members whose label an outsider guesses from the shares and features, in per cent; in runs, for the group-mean kernel alone
  blind: Groups' own members who have the commoner label of all, in per cent
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  reading: The rival that the transductive method is compared with
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
"10":
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  n_groups: Number of groups
  mean: Mean test accuracy over the repeats, in per cent
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  regressor: The model inside the method
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  settings_tried: Number of settings that a search tried
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  members: Groups' own members whose label an outsider guesses from the shares and features, in per cent; in runs, for the group-mean kernel alone
  blind: Groups' own members who have the commoner label of all, in per cent
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  reading: The rival that the transductive method is compared with
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
  overall.mean: Mean transductive accuracy less the rival's, in percentage points
  prevalence: Training rows with a positive label, as a fraction
  one_class: Chance that every hard label is the same, as a fraction
  threshold.mean: Mean gain from matching the threshold to the prevalence, in points
  check: 'What is varied: the calibration function or the tuning rule'
  variant: The function or rule in use
  checks.accuracy: Test rows classified right, as a fraction
  gain: Accuracy less that of the check's first variant, in percentage points
"11":
  model: The estimator
  rmse_closed: Root mean squared error in the closed bands, in dollars a week
  bias_open: Mean error in the open band, in dollars a week
  dataset: The data set; own, for a reader's file
  share: Exact rows, as a fraction of all
  exact_rows: The number of exact rows
  reading: How the bands paper's model is read; 'any' for the others
  mse: Mean squared error on the banded rows, in the value's squared units
  coverage: The fraction of 95% intervals that hold the true value
  interval_score: Mean width of the 95% intervals plus 40 times their misses, in the value's units
  width: Mean fraction of its band that a 95% interval takes up, in the closed bands
  seconds: CPU seconds to fit and predict
  rival: The estimator that BandRecovery is compared with
  median: 'BandRecovery''s MSE divided by the rival''s: the median over the splits, in the middle case'
  worst: The same ratio in the worst case
  wins: Cases in which that ratio is below 1
  cases: Number of cases; a case is one data set at one share
  quantity: The statistic of the wages
  method: How the banded wages were filled in
  imputation.bias: Mean distance from the survey's exact answer, as a fraction of the true figure
  '*_se': Standard error of the column of the same name
  scenario: The assumption that the simulation breaks
  mse_ratio: MSE divided by that of each band's true mean
  limits.bias: Error of the banded rows' mean, as a fraction of it
"12":
  dataset: The data set
  n_groups: Number of groups
  method: The classifier or yardstick
  accuracy: Labels guessed right, as a fraction
  mean: The count likelihood's accuracy less the method's, as a fraction
  sd: Standard deviation of that lead between data sets, or between the splits of a single one
  n: Number of data sets, or of splits
  se: Standard error of the mean lead
  low: Lower end of its 95% interval
  high: Upper end of its 95% interval
  shape: Whether the rows form two clusters or one cloud
  rows: Test rows in the bin of predicted probability
  predicted: Their mean predicted probability
  observed: Their share of positives
  task: The label that is published as each state's share
  confidence: 'The accuracy that the probabilities imply: the mean of max(q, 1 - q)'
  brier: Mean squared difference between a probability and the label
"13":
  exact_rows: Exact values or labels that the outsider knows
  no_information: Rows guessed right with no information about the row, as a fraction
  without_release: Rows guessed right without the release, as a fraction
  with_release: Rows guessed right with the release, as a fraction
  risk: The share guessed right with the release less the share without it, as a fraction
  se: Standard error of the risk, as a fraction
  rows: Number of rows
  workers: Rows in the file of wages
  voters: Rows in the file of votes
  tolerance: The miss allowed, as a fraction of the true value
  n_bands: Number of bands
  edges: The rule that chose the edges
  kept_wage: Variance of the wage kept by the bands, as a fraction
  kept_log_wage: Variance of the log wage kept by the bands, as a fraction
  largest_band: Workers in the largest band, as a fraction of all
  outsider: The outsider's method
  with: Rows guessed right with the release, as a fraction
  without: Rows guessed right without the release, as a fraction
  top_coded: Workers pooled in the open top band, as a fraction of all
  risk_all: Risk over all workers, as a fraction
  risk_top: Risk over the best-paid twentieth of workers, as a fraction
  dataset: The bundled data set
  density: The kind of density fitted to each band
  components: Normals in a band's density, averaged over the bands
  guessed: Hidden rows guessed right by one guess a band, as a fraction
  mse_ratio: Mean squared error of model 4 over that of model 3
  n_groups: Number of groups
  grouping: How the groups were formed
  known_labels: Labels that the outsider knows
  disclosed: Members of unanimous groups, as a fraction of all
  group_size: Members of each group
  release: The mechanism of the release
  epsilon: The privacy budget; infinite for exact counts
  share_error: Root mean squared error of a group's estimated share, as a fraction
"14":
  exact_rows: Exact values or labels that the outsider knows
  no_information: Rows guessed right with no information about the row, as a fraction
  without_release: Rows guessed right without the release, as a fraction
  with_release: Rows guessed right with the release, as a fraction
  risk: The share guessed right with the release less the share without it, as a fraction
  se: Standard error of the risk, as a fraction
  rows: Number of rows
  low: Lower end of the risk's 95% interval, as a fraction
  high: Upper end of the risk's 95% interval, as a fraction
  '*_low': Lower end of the 95% interval of the column so named, in its units
  '*_high': Upper end of the 95% interval of the column so named, in its units
  release: The planned release, the proposed one or an alternative
  parts: Number of bands or groups in the release
  usefulness: Variance kept by the release, as a fraction
  kind: A public column and one of its values or quarters
  row: The row's place in the table, counted from 1
  guess: The outsider's guess, in the target's units
  chance: The outsider's own probability that the guess is right
  band: The band, in interval notation
  laid_bare: Whether the band holds only a few rows, or nearly all of it can be guessed
  error_without: Mean absolute error without the release, in the target's units
  error_with: Mean absolute error with the release, in the target's units
  value: The true value, in the target's units
"15":
  exact_rows: Exact values or labels that the outsider knows
  no_information: Rows guessed right with no information about the row, as a fraction
  without_release: Rows guessed right without the release, as a fraction
  with_release: Rows guessed right with the release, as a fraction
  risk: The share guessed right with the release less the share without it, as a fraction
  se: Standard error of the risk, as a fraction
  rows: Number of rows
  low: Lower end of the risk's 95% interval, as a fraction
  high: Upper end of the risk's 95% interval, as a fraction
  '*_low': Lower end of the 95% interval of the column so named, in its units
  '*_high': Upper end of the 95% interval of the column so named, in its units
  release: The planned release, the proposed one or an alternative
  parts: Number of bands or groups in the release
  usefulness: Variance kept by the release, as a fraction
  kind: A public column and one of its values or quarters
  row: The row's place in the table, counted from 1
  guess: The outsider's guess, in the target's units
  chance: The outsider's own probability that the guess is right
  group: The group's name
  disclosed: Whether all the group's members have the same label
  merge_into: Number shared by the groups that merge so that none is laid bare
  new_group: Number shared by the groups that merge in the proposal
  label: The true label, 1 for positive
"16":
  paper: 'The paper: bands or groups'
  section: The paper's section
  claim: The claim in our words, with the reading unless it is the main one
  statement: The claim's text, which its readings share
  rule: What the evidence must show
  evidence: What was measured
  verdict: The verdict
  reading: The reading of the paper; empty where there is only one
  main: Whether this is the reading closest to the paper's text
  evidence_url: The page and place of the evidence, from the site's root
  chapter: The notebook that works it out
  heading: The heading in that notebook
  exhibit_label: The number of our figure or table
  anchor: The place in that chapter's page
  gap: What the paper leaves open
  choice: What we chose
  item: The paper's section, figure or table
  subject: What it is about
  printed_verdict: The verdict that the paper's own printed table gives
  truth: How much of the claimed effect the simulation holds
  noise: One repeat's standard deviation, as a multiple of the claimed effect
  studies: Number of simulated studies
  quantifier: The claim's word, which picks the rule
  share: Simulated studies that got this verdict, as a fraction
  tally.reproduced: Number of claims that are reproduced
  tally.partly reproduced: Number of claims that are partly reproduced
  tally.not reproduced: Number of claims that are not reproduced
  tally.inconclusive: Number of claims that are inconclusive
  tally.not applicable: Number of claims that are not applicable
  size: The measure in the typical setting, in the unit of the chapter that works it out
"17":
  low: The band's lower edge
  high: The band's upper edge
  count: The people counted in the band
  share: Their share of the area, from 0 to 1
  statistic: The mean, the median or the Gini coefficient; "gini, mean known" is fitted to the true mean
  estimate: The estimate of summarize
  lower: The lower end of its 95% interval
  upper: The upper end of its 95% interval
  by_hand: The estimate from the chapter's own curve
  variable: The real variable that was cut into bands
  method: What made the estimate
  error: The mean absolute error of the open band's mean, in per cent
  covered: How often the 95% interval holds the truth, in per cent
  rmse: The root mean squared error over the areas, in per cent of the truth
  bias: The mean error over the areas, in per cent of the truth
  width: The median width of the 95% intervals, in per cent of the truth
  allows_for: The errors that the interval includes
"18":
  row: The option of the first set of totals, such as a race
  column: The option of the second set, such as a party
  people: The true number of people; empty for a reader's own file
  truth: The true number of people; empty for a reader's own file
  estimate: The estimated number of people
  lower: Lower end of its 90% interval
  upper: Upper end of its 90% interval
  minimum: The fewest people that the margins allow
  maximum: The most people that the margins allow
  rate: The estimate, as a fraction of the row
  support: The column's estimated share of the row, as a fraction
  versus: The row with which the others are compared
  difference: The support less that in the row versus
  '*_lower': Lower end of the 90% interval
  '*_upper': Upper end of the 90% interval
  preferred: Probability that the column is the row's first choice
  polarized: Probability that the first choices of the row and of versus differ
  kind: The collection of tables
  table: The table within it
  method: The method of estimating
  error_index: People put in the wrong cell, in per cent
  coverage: Cells whose 90% interval holds the true count, as a fraction of all
  width: The 90% intervals' total width, as a fraction of the bounds' total width
"19":
  part: A slope, or a correction to the slope from midpoints
  slope: Its size, in log income for a year of schooling
  floor: The least income that is assumed, in dollars
  cap: The greatest income that is assumed, in dollars
  least: The least slope that the bands allow, in log income for a year of schooling
  greatest: The greatest such slope
  method: Exact values, midpoints, interval regression or regress
  term: The predictor; educ is years of schooling, and exper years of experience
  repeat: The sample's number
  estimate: The slope of log income on the term
  lower: The lower end of its 95% interval
  upper: The upper end of its 95% interval
  truth: The slope from the exact values of the whole file
  error: The estimate over the truth, less 1
  held: Whether the interval holds the truth
  width: The interval's width over the size of the truth; in scores, its mean
  bias: The mean error, as a share of the truth
  rmse: The root mean squared error, as a share of the truth
  coverage: The share of the intervals that hold the truth, from 0 to 1
