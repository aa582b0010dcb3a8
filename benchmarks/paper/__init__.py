"""The tables and figures of Csorba's dissertation, measured again."""
