"""`ActionClassifier` compared with the papers' models and with other libraries."""
