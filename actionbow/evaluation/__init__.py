"""Cross-validation splits, metrics and confidence intervals."""
