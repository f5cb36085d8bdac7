# Makes the replicate weights and the frozen results that test_designs.py and test_regress.py
# compare with, with survey 4.1.1. Run from this folder, after survey.R: Rscript replicates.R
suppressMessages(library(survey))
d <- cbind(read.csv("survreg_data.csv"), read.csv("survey_design.csv"))
set.seed(3)
d$half <- 1 + (d$cluster > 3)
d$psu <- 10 * d$stratum + d$cluster
d$rich <- as.numeric(d$value > 30)
pairs <- svydesign(~half, strata = ~stratum, weights = ~weight, data = d, nest = TRUE)
both <- svydesign(~psu, strata = ~stratum, weights = ~weight, data = d)
factors <- function(design, ...) weights(as.svrepdesign(design, ...), "analysis") / d$weight
signs <- 2 * hadamard(11) - 1
made <- list(
  brr = factors(pairs, type = "BRR"),
  fay = factors(pairs, type = "Fay", fay.rho = 0.3),
  jk1 = factors(svydesign(~cluster, weights = ~weight, data = d), type = "JK1"),
  jk2 = sapply(1:4, function(h) ifelse(d$stratum == h, 2 * (d$half - 1), 1)),
  sdr = 1 + (signs[1 + d$cluster, ] - signs[2 + d$cluster + d$stratum, ]) / 2^1.5,
  bootstrap = factors(both, type = "subbootstrap", replicates = 20)
)
made <- lapply(made, function(f) round(unclass(f), 4))
columns <- do.call(cbind, lapply(names(made), function(n) {
  structure(as.data.frame(made[[n]]), names = paste0(n, "_", seq_len(ncol(made[[n]]))))
}))
write.csv(columns, gzfile("replicate_factors.csv.gz"), row.names = FALSE, quote = FALSE)

types <- c(brr = "BRR", fay = "Fay", jk1 = "JK1", jk2 = "JK2", sdr = "ACS", bootstrap = "bootstrap")
designs <- lapply(setNames(nm = names(made)), function(n) {
  suppressWarnings(svrepdesign(
    data = d, weights = ~weight, repweights = made[[n]] * d$weight, type = types[[n]],
    rho = if (n == "fay") 0.3, scale = if (n == "jk1") 5 / 6, mse = n == "sdr"))
})
designs$weights <- svydesign(~1, weights = ~weight, data = d)
designs$clusters <- both
tight <- survreg.control(rel.tolerance = 1e-13, maxiter = 200)
rows <- NULL
for (name in names(designs)) {
  design <- designs[[name]]
  add <- function(what, estimate, se, freedom = degf(design)) {
    rows <<- rbind(rows, data.frame(design = name, what, estimate = unname(c(estimate)),
                                    se = unname(c(se)), freedom))
  }
  means <- svyby(~value, ~job, design, svymean, covmat = TRUE)
  add("mean", coef(means), SE(means), sapply(means$job, function(j) degf(subset(design, job == j))))
  gaps <- svycontrast(means, list(c(-1, 1, 0), c(-1, 0, 1)))
  add("difference", coef(gaps), SE(gaps))
  few <- subset(design, stratum <= 2 & cluster %in% 2:5)
  add("domain", coef(svymean(~value, few)), SE(svymean(~value, few)), degf(few))
  fit <- svyglm(log(value) ~ job + age, design)
  add("gaussian", coef(fit), SE(fit), fit$df.residual)
  fit <- svyglm(rich ~ job + age, design, family = quasibinomial(), epsilon = 1e-14)
  add("logit", coef(fit), SE(fit), fit$df.residual)
  if (name %in% names(made)) {
    fit <- withReplicates(design, function(w, data) {
      data$w <- w
      fit <- survreg(Surv(low, high, type = "interval2") ~ age + hours + job, data[w > 0, ],
                     weights = w, dist = "gaussian", control = tight)
      c(coef(fit), log(fit$scale))
    })
    add("interval", coef(fit), SE(fit))
  }
}
write.csv(rows, "replicate_results.csv", row.names = FALSE, quote = FALSE)
