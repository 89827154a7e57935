"""Study 04: PCA before linear discriminant analysis."""
