"""Study 06: a low-variance component can hold all the signal."""
