# Writes the numbers for the preprocessing steps: Rscript make_preprocessing.R DIRECTORY
# Needs Debian's r-cran-vegan, r-bioc-edger and r-cran-jsonlite. The counts are simulated.
set.seed(1)
counts <- matrix(rnbinom(6 * 9, mu = 30, size = 0.5), 6)
jsonlite::write_json(list(
  counts = counts,
  hellinger = vegan::decostand(counts, "hellinger"),
  clr = vegan::decostand(counts + 1, "clr"),
  cpm = t(edgeR::cpm(t(counts))),
  snv = t(scale(t(counts)))
), file.path(commandArgs(TRUE)[1], "preprocessing.json"), digits = NA)
