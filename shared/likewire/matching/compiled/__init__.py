"""The matcher's compiled search. Only this package imports numba, and `likewire.matching.engine` says when."""
