# Makes the design and the frozen results that test_designs.py compares with.
# Run from this folder, after survreg.R: Rscript survey.R
suppressMessages(library(survey))
options(survey.lonely.psu = "adjust")
d <- read.csv("survreg_data.csv")
set.seed(2)
# Clusters of like values, as in a real survey. Their labels repeat across the strata.
d$stratum <- sample(1:4, nrow(d), TRUE)
d$cluster <- ave(log(d$value) + rnorm(nrow(d), 0, 0.4), d$stratum,
                 FUN = function(v) ceiling(6 * rank(v) / length(v)))
d$lonely <- ifelse(d$stratum == 4 & d$cluster == 1, 5, d$stratum)
# Two waves with different bands, and a few rows with a catch-all band.
first <- c(NA, 18, 25, 35, 50, NA)
second <- c(NA, 20, 30, 45, 60, NA)
wave <- seq_len(nrow(d)) %% 2
a <- findInterval(d$value, first[2:5]) + 1
b <- findInterval(d$value, second[2:5]) + 1
d$low <- ifelse(wave == 1, first[a], second[b])
d$high <- ifelse(wave == 1, first[a + 1], second[b + 1])
vague <- d$value < 35 & seq_len(nrow(d)) %% 10 == 0
d$low[vague] <- NA
d$high[vague] <- 35
d$low[d$exact == 1] <- d$high[d$exact == 1] <- d$value[d$exact == 1]
write.csv(d[c("stratum", "cluster", "lonely", "low", "high")], "survey_design.csv",
          row.names = FALSE, quote = FALSE, na = "")

designs <- list(
  weights = svydesign(~1, weights = ~weight, data = d),
  clusters = svydesign(~cluster, weights = ~weight, data = d),
  strata = svydesign(~1, strata = ~stratum, weights = ~weight, data = d),
  both = svydesign(~cluster, strata = ~stratum, weights = ~weight, data = d, nest = TRUE),
  lonely = svydesign(~cluster, strata = ~lonely, weights = ~weight, data = d, nest = TRUE)
)
formula <- Surv(low, high, type = "interval2") ~ age + hours + job
tight <- survreg.control(rel.tolerance = 1e-13, maxiter = 200)
rows <- list()
for (name in names(designs)) for (dist in c("gaussian", "lognormal")) {
  fit <- do.call(svysurvreg, list(formula, designs[[name]], dist = dist, control = tight))
  # In survival 3.5-3 the score for the log scale has the wrong sign on rows between two edges
  # (see survreg.R), and svysurvreg inherits it. `se` is survey's variance of numerical scores.
  x <- model.matrix(~ age + hours + job, d)
  row_likelihood <- function(theta) {
    mean <- drop(x %*% theta[1:5])
    below <- function(edge, open) ifelse(is.na(edge), open, psurvreg(edge, mean, exp(theta[6]), dist))
    log(ifelse(d$exact == 1, dsurvreg(d$value, mean, exp(theta[6]), dist),
               below(d$high, 1) - below(d$low, 0)))
  }
  theta <- c(coef(fit), log(fit$scale))
  scores <- sapply(1:6, function(j) {
    (row_likelihood(theta + 1e-6 * (1:6 == j)) - row_likelihood(theta - 1e-6 * (1:6 == j))) / 2e-6
  })
  plain <- survreg(formula, d, weights = weight, dist = dist, control = tight)
  rows[[length(rows) + 1]] <- data.frame(
    design = name, distribution = if (dist == "gaussian") "normal" else dist, coef = theta,
    se = SE(svytotal(scores %*% plain$var, designs[[name]])),
    freedom = degf(designs[[name]]), row.names = NULL)
}
# With exact and open rows only, no score has the wrong sign, so svysurvreg's own errors are kept.
tobit <- Surv(ifelse(value < 18, NA, pmin(value, 50)), ifelse(value >= 50, NA, pmax(value, 18)),
              type = "interval2") ~ age + hours + job
fit <- do.call(svysurvreg, list(tobit, designs$both, dist = "gaussian", control = tight))
rows[[length(rows) + 1]] <- data.frame(
  design = "tobit", distribution = "normal", coef = c(coef(fit), log(fit$scale)),
  se = sqrt(diag(vcov(fit))), freedom = degf(designs$both), row.names = NULL)
write.csv(do.call(rbind, rows), "survey_results.csv", row.names = FALSE, quote = FALSE)
