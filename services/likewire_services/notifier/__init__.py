"""Holds connections and delivers notifications."""
