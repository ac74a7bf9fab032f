"""OpenTelemetry spans, if the program has loaded that library. They carry names and figures, never values."""

import contextlib
import sys
from collections.abc import Callable, Iterator

Attributes = dict[str, str | int | float | bool]


@contextlib.contextmanager
def span(name: str, attributes: Callable[[], Attributes]) -> Iterator[None]:
    if (api := sys.modules.get("opentelemetry.trace")) is None:
        yield
        return
    tracer = api.get_tracer("corecruxctl.flow")
    # An exception's message may quote a secret.
    with tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False) as current:
        try:
            yield
        finally:
            final = attributes()
            current.set_attributes({f"crux.{key}": value for key, value in final.items()})
            if final["status"] == "failed":
                current.set_status(api.StatusCode.ERROR)
