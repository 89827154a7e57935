"""Study 00: PCA from the ground up, and the plain PCA of a table."""
