"""The likewire command: a folder for each group of commands, and a module for each, imported only when it runs."""
