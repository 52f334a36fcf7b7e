"""The exceptions. Their messages are those of the command line."""


class Error(Exception):
    """The base of all that t2t raises."""


class InputError(Error, ValueError):
    """A document or file that cannot be read. `place` is its id or path."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class OptionsError(Error, ValueError):
    """Options that are unknown or invalid, or do not go together."""


class ModelError(Error):
    """A model that cannot be found, fetched or run."""


class DeviceError(Error):
    """A GPU that is missing or has failed."""
