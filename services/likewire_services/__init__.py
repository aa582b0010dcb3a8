"""The seven services, their runtimes, the command line and the web page."""
