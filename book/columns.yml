# The meaning and unit of each column of the result files, by chapter. A key is `column` or
# `table.column`, and may hold `*`. Those under `all` hold in every chapter.
all:
  seed: The seed of every random draw
  repeat: The number of the repeat, from 0
  seconds: Time taken, in seconds; it does not follow from the seed
'01':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: The data set
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  method: How the edges were chosen
  rival: The edges that k-means edges are compared with
  n_bands: Number of bands
  hidden: Variance within the bands, as a fraction of the whole variance
  fresh_edges.gain: Median fraction of the rival's hidden variance that k-means edges remove
  exact_a_band: Exact values drawn from each band
  relative_mse: MSE of their band means, divided by that of the true band means
  held: Fraction of the band's other values within 1.96 standard deviations of the mean of ten exact ones
'02':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: The data set
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  source: The rows that the normal was fitted to
  mean: The normal's mean, in the value's units
  sd: The normal's standard deviation, in the value's units
  distance: Median of the largest gap between the fitted and the true distribution function
  level: The fraction of the values that the interval was built to hold
  interval_scores.coverage: Fraction of the banded rows' values inside the interval
  interval_scores.width: The interval's mean width, in the value's units
  interval score: Mean width plus 40 times the mean miss, in the value's units
  regressor: What replaces least squares
  gain_in: The same as gain, on the exact rows
  r2_gain: Median rise in out-of-sample R², as a fraction
'03':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: The data set
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  exact_rows: Number of exact rows
  noise: Standard deviation of the noise
  mse: Mean squared gap between the heights of the two density curves
  jensen_shannon: Jensen-Shannon divergence of the two density curves, in bits
  mean_gap: Largest error in a band's mean, in that band's standard deviations
  errors_below_*: Standard errors by which the printed MSE lies below the floor, with this many rows
  printed_mse_all: 'The paper''s MSE over all rows: its two MSEs, weighted by their rows'
  stated edges: Our median MSE over all rows of the paper's draw, with the edges it states
  five quantile bands: The same, with five bands of equal size
'04':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: The data set
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  parameter: A rotated coefficient, or the noise's standard deviation
  mean: Its posterior mean
  sd: Its posterior standard deviation
  ess_bulk: Effective sample size, in draws; for a whole fit, the smallest
  r_hat: R-hat; for a whole fit, the largest
  divergences: Number of divergent draws
  mean_gap: Distance between the two methods' estimates, in posterior standard deviations
  width_nuts: Mean width of the sampler's 95% intervals, in the value's units
  width_exact: Mean width of quadrature's 95% intervals, in the value's units
  kind: 'What the interval is for: the mean, or a new value'
  score: Median interval score, in the value's units
  distance: Median root mean squared distance between the Bayesian and the least-squares estimates, in the value's units
  width_cut: Median fraction of the width that the densities remove
  score_cut: Median fraction of the interval score that the densities remove
  coverage_rise: Median rise in coverage from the densities, as a fraction
  ratio_cut: Median fraction of the ratio of coverage to width that the densities remove
'05':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: 'Table 3''s data set: equations 1 and 2 at 3,000 rows, then at 5,000'
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  logarithms.model: A model with its reading, or the regression on logarithms
'06':
  mse_out: The mean squared error on the banded rows, in the value's squared units; the median, if repeated
  mse_in: The mean squared error on the exact rows, in the value's squared units; the median, if repeated
  r2_out: The R² on the banded rows, as a fraction; the median, if repeated
  r2_in: The R² on the exact rows, as a fraction; the median, if repeated
  coverage: The fraction of the banded rows' values inside their 95% intervals; the median, if repeated
  width: The mean width of the 95% intervals, in the value's units; the median, if repeated
  ratio: The coverage, as a fraction, divided by width; the median, if repeated
  mse_out_low: 5th centile over the repeats of mse_out
  mse_in_low: 5th centile over the repeats of mse_in
  r2_out_low: 5th centile over the repeats of r2_out
  r2_in_low: 5th centile over the repeats of r2_in
  coverage_low: 5th centile over the repeats of coverage
  width_low: 5th centile over the repeats of width
  ratio_low: 5th centile over the repeats of ratio
  mse_out_high: 95th centile over the repeats of mse_out
  mse_in_high: 95th centile over the repeats of mse_in
  r2_out_high: 95th centile over the repeats of r2_out
  r2_in_high: 95th centile over the repeats of r2_in
  coverage_high: 95th centile over the repeats of coverage
  width_high: 95th centile over the repeats of width
  ratio_high: 95th centile over the repeats of ratio
  printed_mse_out: The paper's mean squared error on the banded rows, in the value's squared units; empty if it prints none, or only a bound
  printed_mse_in: The paper's mean squared error on the exact rows, in the value's squared units; empty if it prints none, or only a bound
  printed_r2_out: The paper's R² on the banded rows, as a fraction; empty if it prints none, or only a bound
  printed_r2_in: The paper's R² on the exact rows, as a fraction; empty if it prints none, or only a bound
  printed_coverage: The paper's fraction of the banded rows' values inside their 95% intervals; empty if it prints none, or only a bound
  printed_width: The paper's mean width of the 95% intervals, in the value's units; empty if it prints none, or only a bound
  printed_ratio: The paper's coverage, as a fraction, divided by width; empty if it prints none, or only a bound
  printed_*_text: The entry as the paper prints it, bounds such as >1 included. R², coverage and ratio are in per cent
  printed_seconds: The paper's computing time, in seconds
  seconds: Our processor time for one fit, in seconds
  dataset: The data set, whose target is scaled to run from 0 to 1; own, for a reader's file
  rows: Number of rows
  share: Exact rows, as a fraction of all rows
  repeats: Number of repeats behind the row
  model: One of the paper's four models, or a baseline
  reading: The reading of the density features; any, for a model that has none
  band: The band's code, from 0
  lower: The band's lower edge, in the value's units
  upper: The band's upper edge, in the value's units
  pair: The two models compared
  gain: Median fraction of the older model's out-of-sample MSE that the newer one removes
  printed_gain: The same fraction in the paper's table
  low: Lower end of the 95% interval for the row's median
  high: Upper end of the 95% interval for the row's median
  claim: One of the paper's claims, in our words
  verdict: What the claim's rule makes of the paper's own printed table
  evidence: What that table shows
  table[45].min: Our smallest value of the target, in its own units
  table[45].mean: Our mean of the target, in its own units
  table[45].max: Our largest value of the target, in its own units
  table[45].features: 'Our number of columns: the encoded features and the target'
  table[45].ratio: Our number of rows for each column
  table[45].scaled_mean: Our mean of the target, scaled to run from 0 to 1
  table[45].scaled_iqr: Our interquartile range of the scaled target
  table[45].printed_min: The paper's smallest value of the target, in its own units
  table[45].printed_mean: The paper's mean of the target, in its own units
  table[45].printed_max: The paper's largest value of the target, in its own units
  table[45].printed_features: 'The paper''s number of columns: the encoded features and the target'
  table[45].printed_ratio: The paper's number of rows for each column
  table[45].printed_scaled_mean: The paper's mean of the target, scaled to run from 0 to 1
  table[45].printed_scaled_iqr: The paper's interquartile range of the scaled target
  readings.printed: MSE of model 2, printed
  readings.as_written: MSE of model 2, as written
  readings.band_aware: MSE of model 2, band-aware
  readings.sampled: MSE of model 2, sampled
  readings.literal: MSE of model 2, literal counts
  readings.oracle: MSE of model 2, oracle
  model_1: Our median out-of-sample MSE of model 1
  printed_rows: The paper's number of rows
  bands: Number of bands
  edges: The edges, in the target's own units
  target: The column that is banded
  unit: Its unit
  title: The data set's name in the text
  rows_a_column: Exact rows for each column of model 3
  relative_mse: Median of model 3's MSE divided by the band mean's
'07':
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  reading: The baseline that the transductive method is compared with
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  regressor: The model inside the method
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  settings_tried: Number of settings that a search tried
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  mean: Mean test accuracy over the repeats, in per cent
  differences.mean: Mean transductive accuracy less the baseline's, in percentage points
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
  threshold.mean: Mean gain from matching the threshold to the prevalence, in points
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  parameter: The parameter that is tuned
  always_tried: The values that every search tries
  lowest: The lowest value that a search can reach
  highest: The highest value that a search can reach
  grids.at_an_end: Searches that chose an end of the range, as a fraction
  town: The invented voter's group
  age: The invented voter's age, in years
  secret vote: The invented voter's label, 0 or 1
  share: Positive labels in the voter's town, as a fraction
  disclosed: Training rows in groups of one class, in per cent
  guessed: Training rows that have their group's commoner label, in per cent
  A: Fitted slope of the sigmoid
  B: Fitted offset of the sigmoid
  fitted: Calibration error of the fitted sigmoid, in percentage points
  simplified: Calibration error with A = 1 and B = 0, in percentage points
08:
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  reading: The baseline that the transductive method is compared with
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  regressor: The model inside the method
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  settings_tried: Number of settings that a search tried
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  mean: Mean test accuracy over the repeats, in per cent
  differences.mean: Mean transductive accuracy less the baseline's, in percentage points
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
  threshold.mean: Mean gain from matching the threshold to the prevalence, in points
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  parameter: The parameter that is tuned
  always_tried: The values that every search tries
  lowest: The lowest value that a search can reach
  highest: The highest value that a search can reach
  grids.at_an_end: Searches that chose an end of the range, as a fraction
  gain: Test accuracy less the majority rate, in percentage points
  calibration_error: Mean gap between probability and share over five bins, in points
09:
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  reading: The baseline that the transductive method is compared with
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  regressor: The model inside the method
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  settings_tried: Number of settings that a search tried
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  mean: Mean test accuracy over the repeats, in per cent
  differences.mean: Mean transductive accuracy less the baseline's, in percentage points
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
  threshold.mean: Mean gain from matching the threshold to the prevalence, in points
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  parameter: The parameter that is tuned
  always_tried: The values that every search tries
  lowest: The lowest value that a search can reach
  highest: The highest value that a search can reach
  grids.at_an_end: Searches that chose an end of the range, as a fraction
  data set: The data set
  rows: Number of rows
  features: Number of features
  positive (%): Rows with a positive label, in per cent
  missing cells: Number of missing values among the features
  training rows: Number of rows that are grouped and trained on
  test rows: Number of rows that are scored
'10':
  dataset: The data set
  grouping: 'How the groups were formed: random or k-means'
  n_groups: Number of groups
  grid: 'The settings that tuning tried: small or wide'
  noise: Standard deviation of the noise around the moons' arcs; other data ignore it
  method: The method or yardstick; 'inverse calibration' is the reading with logit targets
  reading: The baseline that the transductive method is compared with
  strategy: 'What the model is trained on: every row (concrete) or group means (abstraction)'
  regressor: The model inside the method
  accuracy: Test rows classified right at the threshold 0.5, in per cent
  accuracy_at_prevalence: The same, with the threshold matched to the prevalence
  threshold_cost: accuracy_at_prevalence less accuracy, in percentage points
  majority: Test accuracy of always guessing the commoner training class, in per cent
  ceiling: Test accuracy of a support vector machine that sees the labels, in per cent
  held_out_error: Mean squared error in the held-out groups' shares, at the chosen setting
  settings_tried: Number of settings that a search tried
  at_an_end: Whether a chosen value lay at an end of its range
  gamma: Chosen narrowness of the bumps, on features with a total variance of 1
  C: Chosen cost of an error, for a support vector machine
  n_rules: Chosen number of fuzzy rules
  penalty: Chosen ridge penalty
  mean: Mean test accuracy over the repeats, in per cent
  differences.mean: Mean transductive accuracy less the baseline's, in percentage points
  gains.mean: Mean transductive accuracy less the baseline's, in percentage points
  threshold.mean: Mean gain from matching the threshold to the prevalence, in points
  sd: Standard deviation over the repeats, in the mean's unit
  n: Number of repeats
  se: Standard error of the mean, in its unit
  low: Lower end of the mean's 95% t interval
  high: Upper end of the mean's 95% t interval
  parameter: The parameter that is tuned
  always_tried: The values that every search tries
  lowest: The lowest value that a search can reach
  highest: The highest value that a search can reach
  grids.at_an_end: Searches that chose an end of the range, as a fraction
  check: 'What is varied: the calibration function, the tuning rule or the grid'
  variant: The function, rule or method in use
  checks.accuracy: Test rows classified right, as a fraction
  gain: Accuracy less that of the check's first variant, in percentage points
  one_class: Chance that every hard label is the same, as a fraction
  prevalence: Training rows with a positive label, as a fraction
'11':
  dataset: The data set
  share: Exact rows, as a fraction of all
  exact_rows: The number of exact rows
  model: The estimator
  reading: How the bands paper's model is read; 'any' for the others
  mse: Mean squared error on the banded rows, in squared units of the value (scaled from 0 to 1 in chapter 6's data sets)
  coverage: The fraction of 95% intervals that hold the true value
  interval_score: Mean width of the 95% intervals plus 40 times their misses, on a scale from 0 to 1
  score: The interval score divided by the whole band's
  cell: The data set and share, as the figure labels them
  seconds: CPU seconds to fit and predict
  rmse_closed: Root mean squared error in the closed bands, in dollars a week
  bias_open: Mean error in the open band, in dollars a week
  rival: The estimator that BandRecovery is compared with
  ratio: 'BandRecovery''s MSE divided by the rival''s: a geometric mean over data sets and shares'
  low: Lower end of the ratio's 95% interval
  high: Upper end of the ratio's 95% interval
  median: The median of that ratio over data sets and shares
  wins: Pairs of data set and share in which BandRecovery has the lower median error
  cases: Pairs of data set and share
  over_midpoint: BandRecovery's MSE divided by the midpoint's, with no exact rows
  quantity: The statistic of the wages
  method: How the banded wages were filled in
  imputation.bias: Mean distance from the survey's exact answer, as a fraction of the true figure
  limits.bias: Error of the banded rows' mean, as a fraction of it
  '*_se': Standard error of the column of the same name
  mean_closed: Estimated mean income in the closed bands, in dollars
  mean_open: Estimated mean income in the open band, in dollars
  share_above: Estimated fraction of families from 15,000 dollars up that have 25,000 or more
  true_share: The survey's own value of that fraction
  scenario: The assumption that the simulation breaks
  mse_ratio: MSE divided by that of each band's true mean
'12':
  method: The classifier, yardstick or setting
  n_groups: Number of groups
  data: The data set, or Mean for the mean over the data sets
  dataset: The data set
  mean: Mean test accuracy, as a fraction
  brier.mean: Mean Brier score on the test rows
  leads.mean: The count likelihood's accuracy less the method's, as a fraction
  sd: Standard deviation between repeats, in the units of mean
  n: Number of repeats
  se: Standard error of the row's mean, accuracy or observed share
  low: Lower end of the mean's 95% interval
  high: Upper end of the mean's 95% interval
  rows: Test rows in the bin of predicted probability
  predicted: Their mean predicted probability
  observed: Their share of positives
  features: Which of the survey's features are used
  guesser: How the votes are guessed
  accuracy: Labels guessed right, as a fraction
  confidence: 'The accuracy that the probabilities imply: the mean of max(q, 1 - q)'
  gap: Confidence less accuracy
  voters: The kind of voter
  truth: Their true share for Trump
  intercept: The line through the states, where a state has none of them
  line: The same line, where a state has only them
  all: Their mean probability of voting for Trump, from all features
  no party or ideology: The same, without party and ideology
  degrees: Angle by which the boundary turned between releases
  shape: Whether the rows form two clusters or one cloud
  pull: Effect of the hidden trait on the logit
'13':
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
'14':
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
  column: A column of the audited table
  why: Why the release leaves the column out
  row: The row's place in the table, counted from 1
  guess: The outsider's guess, in the target's units
  chance: The outsider's own probability that the guess is right
  band: The band, in interval notation
  laid_bare: Whether the band is small and nearly all of it can be guessed
  error_without: Mean absolute error without the release, in the target's units
  error_with: Mean absolute error with the release, in the target's units
  value: The true value, in the target's units
'15':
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
  column: A column of the audited table
  why: Why the release leaves the column out
  row: The row's place in the table, counted from 1
  guess: The outsider's guess, in the target's units
  chance: The outsider's own probability that the guess is right
  group: The group's name
  disclosed: Whether all the group's members have the same label
  merge_into: Number shared by the groups that merge to end outright disclosure
  new_group: Number shared by the groups that merge in the proposal
  label: The true label, 1 for positive
'16':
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
'17':
  band: The band's label, in dollars of household income a year
  households: Households, as a weighted count
  statistic: What is estimated; means and medians are in dollars
  by_hand: The estimate of the chapter's own code
  estimate: The estimate of summarize
  one_county.lower: Lower end of the 95% interval
  one_county.upper: Upper end of the 95% interval
  open_band: The open band's part in the doubt, from 0 to 1
  method: How the estimate was made
  rmse: Root mean squared error, in per cent of the true figure
  midpoint_rmse: The same for midpoints, in per cent of the true figure
  bias: Mean error, in per cent of the published figure
  ratio: The RMSE divided by binsmooth's
  accuracy.lower: Lower end of the ratio's 95% interval, from resampling states
  accuracy.upper: Upper end of the ratio's 95% interval, from resampling states
  covered: The fraction of 95% intervals that hold the true figure
  smallest: That fraction in the quarter of counties with the fewest households
  largest: That fraction in the quarter of counties with the most households
  width: Median width of the 95% intervals, in per cent of the true figure
  name: The population that was surveyed
'18':
  election: The country and the year
  district: The electoral district
  country: The district's country
  seen: Whether the district's official table was used in designing EcologicalTable
  method: The method of estimating, or the bounds, or the official count
  error_index: People put in the wrong cell, in per cent
  coverage: Cells whose 90% interval holds the true count, as a fraction of all
  width: The 90% intervals' total width, as a fraction of the bounds' total width
  party: The option on the party ballot
  candidate: The option on the candidate ballot
  votes: Number of voters
  rate: The party's voters who chose the winning candidate, as a fraction
  lower: Lower end of the 90% interval, or the lower bound, as a fraction
  upper: Upper end of the 90% interval, or the upper bound, as a fraction
  parameter: A parameter of the PyMC model; none has a unit
  mean: The parameter's posterior mean
  sd: The parameter's posterior standard deviation
  ess_bulk: Effective number of independent draws
  r_hat: Ratio of the spread of all chains to the spread within one
  rows: The survey answer that makes the table's rows
  columns: The survey answer that makes the table's columns
