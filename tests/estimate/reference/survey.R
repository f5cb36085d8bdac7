# Writes survey_data.csv and survey_results.csv, with survey 4.1.1. Run it from this folder.
library(survey)
set.seed(7)
d <- expand.grid(person = 1:12, psu = 1:8, stratum = 1:4)
place <- rnorm(32, sd = 0.4)[(d$stratum - 1) * 8 + d$psu]
d$pay <- round(exp(3.3 + 0.1 * d$stratum + place + rnorm(nrow(d), sd = 0.5)), 3)
d$w <- round(runif(nrow(d), 1, 3) * d$stratum, 2)
d$region <- ifelse(runif(nrow(d)) < plogis(8 * place), "north", "south")
d <- d[runif(nrow(d)) < 0.85, c("stratum", "psu", "w", "region", "pay")]
write.csv(d, "survey_data.csv", row.names = FALSE)

gini <- function(w, data) {
  sum(outer(w, w) * abs(outer(data$pay, data$pay, "-"))) / (2 * sum(w) * sum(w * data$pay))
}
# Each row's band mean, in its region.
cell <- paste(d$region, findInterval(d$pay, c(15, 25, 40, 60)))
d$usual <- ave(d$w * d$pay, cell, FUN = sum) / ave(d$w, cell, FUN = sum)
designs <- list(
  weights = svydesign(~1, weights = ~w, data = d),
  clusters = svydesign(~psu, strata = ~stratum, weights = ~w, data = d, nest = TRUE)
)
rows <- NULL
for (name in names(designs)) for (place in c("north", "south")) {
  part <- subset(designs[[name]], region == place)
  add <- function(statistic, estimate, error, ends) {
    rows <<- rbind(rows, data.frame(design = name, region = place, statistic,
      estimate = unname(estimate), error = unname(error), lower = ends[1], upper = ends[2]))
  }
  m <- svymean(~pay, part)
  add("mean", coef(m), c(SE(m)), confint(m, df = degf(part)))
  m <- svymean(~usual, part)
  add("mean from bands", coef(m), c(SE(m)), c(NA, NA))
  # Woodruff's interval, centred on a half. svyquantile's own is centred on the share at or below
  # the median, which is far above a half where values are heaped.
  q <- coef(svyquantile(~pay, part, 0.5))
  t <- qt(0.975, degf(part))
  reach <- t * c(SE(svymean(~as.numeric(pay <= q), part)))
  ends <- coef(svyquantile(~pay, part, 0.5 + c(-reach, reach), ci = FALSE))
  add("median", q, diff(ends) / (2 * t), ends)
  # survey has no Gini. Its error is that of the total of its slopes in the weights, found by trial.
  w <- d$w * (d$region == place)
  slopes <- sapply(seq_along(w), function(i) {
    nudge <- 1e-4 * (seq_along(w) == i)
    (gini(w + nudge, d) - gini(w - nudge, d)) / 2e-4
  })
  add("gini", gini(w, d), c(SE(svytotal(slopes * (w > 0), designs[[name]]))), c(NA, NA))
  p <- svyciprop(~I(pay < 40), part, method = "beta")
  add("below 40", c(p), c(SE(p)), confint(p))
}
write.csv(rows, "survey_results.csv", row.names = FALSE)

# Fay's method, on a small made-up survey in which banding loses nothing of the share below 35.
s <- read.csv("survey_replicates.csv")
fay <- svrepdesign(data = s, weights = ~wt, repweights = "wt[1-8]", type = "Fay", rho = 0.5)
p <- svyciprop(~I(band %in% c("under 20", "20-35")), fay, method = "beta")
write.csv(data.frame(estimate = c(p), sampling_error = c(SE(p)), lower = confint(p)[1],
                     upper = confint(p)[2]), "replicate_results.csv", row.names = FALSE)
