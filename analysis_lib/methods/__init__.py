"""Statistical methods: frames or arrays in, frozen labelled results out. No files, plots or notebooks."""
