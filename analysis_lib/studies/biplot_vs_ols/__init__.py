"""Study 05: a calibrated biplot against ordinary least squares."""
