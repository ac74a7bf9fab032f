from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def stream() -> None:
    """Append to event streams, and read them."""
