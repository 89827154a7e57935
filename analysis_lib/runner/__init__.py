"""The `casebook` command: notebook execution, HTML reports, sweeps and verification. No statistics."""
