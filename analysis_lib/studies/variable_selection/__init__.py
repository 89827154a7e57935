"""Study 01: choosing variables with principal components."""
