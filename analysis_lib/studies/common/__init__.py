"""What several studies share: the base report, sentences on statistical results, and teaching material."""
