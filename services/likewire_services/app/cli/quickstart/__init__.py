"""Commands to try likewire with, which need no server of one's own."""
