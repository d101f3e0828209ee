"""The experiments of Manousaki et al. 2018."""
