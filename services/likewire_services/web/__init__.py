"""The web page and the JavaScript encoder."""
