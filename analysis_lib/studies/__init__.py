"""One module a study: its figures, sentences, ledger and conclusion. They take results, and fit nothing."""
