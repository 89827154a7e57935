"""Study 03: regression on principal components."""
