"""Study 02: finding outliers with principal components."""
