"""One file for each output. Renderers return text or lines; only the command line prints."""
