"""The matcher's compiled search. Only this package imports numba, and only `likewire.matching.engine` imports it."""
