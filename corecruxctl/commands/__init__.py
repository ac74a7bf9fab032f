"""One module per command group: parse, call, render. Loaded only when named."""
