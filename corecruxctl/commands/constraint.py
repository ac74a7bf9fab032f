from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def constraint() -> None:
    """Declare and check what agents must not do."""
