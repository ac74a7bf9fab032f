from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def coord() -> None:
    """See who is working where, and their leases."""
