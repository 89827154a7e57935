"""Study 07: what PCA costs a classifier."""
