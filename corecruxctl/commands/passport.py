from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def passport() -> None:
    """List passports, and decide requests for them."""
