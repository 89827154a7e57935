"""What a running notebook needs: its parameters, the `Study`, output files and the result record."""
