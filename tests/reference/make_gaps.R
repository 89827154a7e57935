# Writes gaps.json, the fillings that tests/methods/test_imputation.py compares with: Rscript make_gaps.R FOLDER
# Needs missMDA and jsonlite (conda-forge's r-missmda and r-jsonlite).
# The tables are synthetic, or airquality and longley from R's datasets (GPL-2 or GPL-3).
suppressMessages({library(missMDA); library(jsonlite)})
setwd(commandArgs(TRUE)[1])
set.seed(1)

hide <- function(x, share) replace(x, sample(length(x), share * length(x)), NA)
factors <- function(rows, columns) {
  x <- matrix(rnorm(rows * 3), rows) %*% matrix(rnorm(3 * columns), 3) + rnorm(rows * columns)
  signif(sweep(x + 5, 2, 10^(seq_len(columns) %% 4), "*"), 5)
}
# `filled` lists the gaps' values row by row.
case <- function(x, components) {
  fit <- imputePCA(x, ncp = components, scale = TRUE, method = "Regularized", threshold = 1e-15, maxiter = 1e5)
  list(x = unname(x), components = components, filled = t(fit$completeObs)[t(is.na(x))])
}

write_json(list(
  airquality = case(as.matrix(airquality), 2),
  longley = case(hide(as.matrix(longley), 0.1), 2),
  tall = case(hide(factors(60, 8), 0.3), 3),
  wide = case(hide(factors(12, 40), 0.1), 3),
  square = case(hide(factors(10, 10), 0.1), 1),
  most_components = case(hide(factors(30, 4), 0.1), 3)
), "gaps.json", digits = NA, auto_unbox = TRUE, na = "null")
